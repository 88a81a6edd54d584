// The H100's instruction set. Each recipe is the common path of the usual algorithm: the rare one, for denormals and
// the like, lies behind the branch and is never charged. Their lengths are judged against a real card's count of
// executed instructions; see docs/lowering.md.
#include "lower/instruction_set.hpp"

namespace warpsim::lower {
namespace {

constexpr Recipe kRecipes[] = {
    {"mul24", "t=and a; and b; mul.32 . t"},
    {"mad24", "t=and a; and b; mad.32 . t c"},
    {"mul.64", "mul.32 b c; t=mad.32 a d .; lo=mul.wide a c; hi=add lo t"},
    {"mad.64", "mul.32 b c; t=mad.32 a d .; lo=mad.wide a c e f; hi=add lo t"},
    {"mul.hi.64", "t=mul.wide b c; u=mul.wide a c; mad.wide a d t; add . u; add .; mov .; mad.wide b d ."},

    // The reciprocal depends on the divisor alone, so it can be shared, or leave a loop.
    {"div.u32",
     "cvt b; rcp .; add .; t=cvt .; sub b; mul.32 . t; mul.hi.u32 . t; u=mul.hi.u32 . a; mov .; v=mad.32 . b a; w=set "
     ". b; x=add u w; sub v b w; set . b; x=add x .; set b; or . x"},
    {"rem.u32",
     "cvt b; rcp .; add .; t=cvt .; sub b; mul.32 . t; mul.hi.u32 . t; mul.hi.u32 . a; mov .; v=mad.32 . b a; set . b; "
     "v=sub v b .; set . b; x=sub v b .; set b; or . x"},
    {"div.s32",
     "y=abs b; cvt .; rcp .; add .; t=cvt .; sub y; mul.32 . t; t=mul.hi.u32 . t; z=abs a; u=mul.hi.u32 t z; mov .; "
     "v=mad.32 . y z; w=set . y; x=add u w; sub v y w; set . y; x=add x .; xor a b; set .; x=sub x .; set b; or . x"},
    {"rem.s32",
     "y=abs b; cvt .; rcp .; add .; t=cvt .; sub y; mul.32 . t; t=mul.hi.u32 . t; z=abs a; mul.hi.u32 t z; mov .; "
     "v=mad.32 . y z; set . y; v=sub v y .; set . y; x=sub v y .; set a; x=sub x .; set b; or . x"},
    {"div.64",
     "mov*4 a b c d; call .; cvt c d; rcp .; add .; t=cvt .; u=mad.wide*6 t a; v=add*10 t; w=mad.32*6 t; mad.wide*6 u "
     "v w; x=add*14 .; y=select*6 u; z=mad.32*8 v; select*6 x y z; ret .",
     true},
    {"rem.64",
     "mov*4 a b c d; call .; cvt c d; rcp .; add .; t=cvt .; u=mad.wide*6 t a; v=add*10 t; w=mad.32*6 t; mad.wide*6 u "
     "v w; x=add*12 .; y=select*6 u; z=mad.32*8 v; select*6 x y z; ret .",
     true},
    {"div.constant", "mul.hi.u32 a; shr ."},
    {"rem.constant", "mul.hi.u32 a; shr .; mad.32 . b a"},

    {"add.64", "lo=add a c; hi=add b d lo"},
    {"lea.64", "lo=lea a c; hi=lea a b d lo"},
    {"shl.64", "hi=shf a b c; lo=shl a c"},
    {"shr.64", "lo=shf a b c; hi=shr b c"},
    {"set.64", "set a c; set b d ."},
    {"select.64", "set a c; t=set b d .; lo=select a c t; hi=select b d t"},
    {"count.64", "t=popc a; popc b; add . t"},
    {"set.value", "set a b; select ."},
    {"clz", "bfind a; sub ."},
    {"bfe", "shr a; and ."},
    {"bfi", "shl a; lop3 . b"},
    {"video", "add*4 a b"},

    // Conversions between 32-bit and smaller types have left the special function unit.
    {"i2f", "i2f.fast a"},
    {"pack.f16", "pack.fast a"},
    {"unpack.f16", "add.f16 a"},

    {"div.f32",
     "join; t=rcp b; u=check a b; mad.f32 t b; t=mad.f32 t .; v=mad.f32 a t; mad.f32 b v a; mad.f32 t v .; skip u; "
     "join"},
    {"rcp.f32", "join; add a; and .; set .; skip .; t=rcp a; mad.f32 a t; add.f32 .; mad.f32 t .; join"},
    {"sqrt.f32", "join; t=rsqrt a; add a; set .; skip .; u=mul.f32 a t; v=mul.f32 t; mad.f32 u a; mad.f32 . u v; join"},
    // Without .ftz, a denormal is scaled up before the function and the result scaled back.
    {"div.approx", "t=set.f32 b; u=mul.f32 a t; mul.f32 b t; rcp .; mul.f32 u ."},
    {"div.ftz", "rcp b; mul.f32 a ."},
    {"rcp.approx", "t=set.f32 a; mul.f32 a t; rcp .; mul.f32 . t"},
    {"sqrt.approx", "t=set.f32 a; mul.f32 a t; sqrt .; mul.f32 . t"},
    {"rsqrt.approx", "t=set.f32 a; mul.f32 a t; rsqrt .; mul.f32 . t"},
    {"lg2.approx", "t=set.f32 a; mul.f32 a t; lg2 .; add.f32 . t"},
    {"ex2.approx", "t=set.f32 a; mul.f32 a t; ex2 .; mul.f32 . t"},
    {"sin.approx", "mul.f32 a; sin ."},

    {"div.f64",
     "join; t=rcp d; mov; mad.f64*5 t . c d; mul.f64 . a b; all=mad.f64*2 . c d; u=set.f32 b; mad.f32 all d; set.f32 . "
     "u; skip .; join"},
    {"rcp.f64", "join; t=rcp b; add b; u=set.f32 .; all=mad.f64*5 t a b; skip u; join"},
    {"sqrt.f64",
     "join; t=rsqrt b; add b; u=set .; v=mov*2; mul.f64 t; mad.f64*4 . v a b; add .; all=mad.f64*3 .; skip u; join"},
    {"rsqrt.f64", "join; t=rsqrt b; add b; u=set .; v=mov*2; mul.f64 t; all=mad.f64*4 . v a b; skip u; join"},
    {"select.f64", "t=set.f64 a b c d; lo=select a c t; hi=select b d t"},

    // Shared memory adds floats in a loop round a compare-and-swap; this is one turn of it.
    {"atom.shared.float", "add.f32 b; self .; set b; skip ."},
    {"atom.combined", "t=vote; bfind .; u=set .; popc t; mul.32 . c; self . u"},
};

}  // namespace

const InstructionSet kHopper{.name = "hopper",
                             .recipes = kRecipes,
                             .latencies = {.arithmetic = 3, .slow = 16, .far = 200},
                             .has_zero_register = true,
                             .has_global_offsets = true,
                             .has_uniform_registers = true,
                             .waits_to_reconverge = true};

}  // namespace warpsim::lower
