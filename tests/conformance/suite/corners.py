"""Forms that compilers seldom emit, or whose results PTX leaves to the card."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .form import BLOCK_THREADS, Form, instruction, spellings, vector
from .values import counts, cross, independent, integer_operands, integers, lanes, noise

WORD = integers(32)


def forms() -> Iterator[Form]:
    for part in (_mixed_carries, _scalar_video, _packed_video, _fragments):
        yield from part()


def _mixed_carries() -> Iterator[Form]:
    """A flag that an addition set and a subtraction reads, and the other way about."""
    for first, second in (("add", "sub"), ("sub", "add")):
        body = f"{first}.cc.u32 %o0, %i0, %i1; {second}c.u32 %o1, %i2, %i3"
        yield Form(f"{first}.cc.u32/then-{second}c", integer_operands(32, 4), ("b32", "b32"), body)


def _scalar_video() -> Iterator[Form]:
    signs = "{u32|s32}.{u32|s32}.{u32|s32}"
    three = integer_operands(32, 3)
    for opcode in spellings("{vadd|vsub|vabsdiff|vmax}." + signs + ".sat"):
        yield instruction(opcode, "b32", integer_operands(32, 2), variant="words")
    for opcode in spellings("{vadd|vsub}.{u32.u32.u32|s32.s32.s32|u32.s32.s32}{|.sat}.{min|max}"):
        yield instruction(opcode, "b32", three, "%o0, %i0.h0, %i1.h1, %i2", "second-step")
    for opcode in spellings("vadd.{u32.u32.u32|s32.s32.s32}"):
        yield instruction(opcode, "b32", three, "%o0.b2, %i0, %i1, %i2", "merge-byte")
    for opcode in spellings("vshr.{u32|s32}.{u32|s32}.u32.sat.{clamp|wrap}"):
        yield instruction(opcode, "b32", cross(WORD, counts(32)))
    for opcode in spellings("vset.{u32|s32}.{u32|s32}.lt{.add|.max}"):
        yield instruction(opcode, "b32", three, "%o0, %i0.b1, %i1, %i2")
    for opcode in spellings("vmad." + signs + "{|.sat|.sat.shr15|.po.shr7}"):
        yield instruction(opcode, "b32", three, variant="words")
    for opcode in spellings("vmad.{u32.u32.u32|s32.s32.s32}{|.sat|.shr7}"):
        yield instruction(opcode, "b32", three, "%o0, -%i0.h0, %i1.h0, %i2", "negated-product")
        yield instruction(opcode, "b32", three, "%o0, %i0.h0, %i1.b1, -%i2", "negated-addend")


def _packed_video() -> Iterator[Form]:
    for count, operands in ((2, "%o0.h1, %i0.h02, %i1.h13, %i2"), (4, "%o0.b310, %i0.b0617, %i1.b5324, %i2")):
        inputs = cross(lanes(32 // count), lanes(32 // count), WORD)
        for pattern in (
            f"{{vadd|vsub|vavrg}}{count}.{{u32.u32.u32|s32.u32.s32|u32.s32.s32}}{{|.sat|.add}}",
            f"vset{count}.{{u32.u32|s32.u32}}.lt{{|.add}}",
        ):
            for opcode in spellings(pattern):
                yield instruction(opcode, "b32", inputs, operands, "select")


def _fragments() -> Iterator[Form]:
    """Which elements `wmma.load` gives to which lane. PTX calls this opaque, and programs rely on it all the same."""
    for pattern in (
        "{a|b}.{row|col}.{m16n16k16|m8n32k16|m32n8k16}.{f16|bf16|s8}",
        "{a|b}.{row|col}.{m16n16k8.tf32|m8n8k4.f64}",
        "{a.row|b.col}.{m8n8k32.s4|m8n8k128.b1}",
        "c.{row|col}.{m16n16k16|m8n32k16|m32n8k16}.{f16|f32|s32}",
        "c.row.{m16n16k8.f32|m8n8k4.f64|m8n8k32.s32}",
    ):
        for spelling in spellings(pattern):
            matrix, layout, shape, type_ = spelling.split(".")
            m, n, k = (int(size) for size in re.findall(r"\d+", shape))
            elements = {"a": m * k, "b": k * n, "c": m * n}[matrix]
            bits = int(re.findall(r"\d+", type_)[0])
            count = 8 if type_ == "f16" and matrix != "c" else elements * bits // 32 // max(bits, 32)
            opcode = f"wmma.load.{matrix}.sync.aligned.{layout}.{shape}.shared.{type_}"
            body = f"""mov.u64 %d0, tile; mad.wide.u32 %d1, %thread, 16, %d0; st.shared.v2.b64 [%d1], {{%i0, %i1}};
                bar.sync 0; {opcode} {vector("o", count)}, [%d0]"""
            outputs = ("f64" if bits == 64 else "b32",) * count
            tile = f".shared .align 32 .b8 tile[{16 * BLOCK_THREADS}];"
            yield Form(opcode, independent(noise(64), noise(64)), outputs, body, tile)
