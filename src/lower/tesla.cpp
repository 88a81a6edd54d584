// The G80's instruction set. The length of each chain, and the number of operations beside it, follow from the latency
// and the rate that Wong et al. measured ("Demystifying GPU Microarchitecture through Microbenchmarking", 2010), given
// in the comments. A recipe with no figure is the usual way to do the job with this card's instructions.
#include "lower/instruction_set.hpp"

namespace warpsim::lower {
namespace {

constexpr Recipe kRecipes[] = {
    // The multiplier takes 16 or 24 bits.
    {"shl.add", "shl a; add . c"},
    {"mul.32x16", "mul.24 a b; shl .; mad.24 a b ."},
    {"mad.32x16", "mul.24 a b; shl .; mad.24 a b .; add . c"},
    {"mul.32", "mul.24 a b; mad.24 a b .; shl .; mad.24 a b ."},           // 96 cycles
    {"mad.32", "mul.24 a b; mad.24 a b .; shl .; mad.24 a b .; add . c"},  // 120
    {"mul.hi.u32",
     "u=mul.24 a b; t=mul.24 a b; v=shl u; mad.24 a b u; shr .; add . t; add . v; mad.24 a b ."},  // 144, 1.0
    {"mul.hi.s32",
     "t=mul.24 a b; u=mul.24 a b; v=and a b; w=shl u; mad.24 a b u; shr .; add . t; add . w; add . v; mad.24 a b "
     "."},  // 180, 0.77
    {"mul.wide", "t=mul.24 a b; mad.24 a b .; u=shl .; lo=mad.24 a b .; shr t; add . u; add . lo; hi=mad.24 a b ."},
    {"mad.wide",
     "t=mul.24 a b; mad.24 a b .; u=shl .; mad.24 a b .; lo=add . c; shr t; add . u; add . lo; mad.24 a b .; "
     "hi=add . d"},
    {"mul.64", "mul.24 a c; mad.24 a c .; shl .; lo=mad.24 a c .; mad.24*12 . b d"},
    {"mad.64", "mul.24 a c; mad.24 a c .; shl .; mad.24 a c .; lo=add . e; mad.24*13 . b d f"},
    {"mul.hi.64", "mad.24*18 a c; add*18 . b d"},
    {"dot", "shr*4 a; mad.24*4 . b c"},

    // Division estimates a reciprocal in floats, then corrects the quotient twice.
    {"div.u32",
     "t=cvt a; v=add a; w=add b; cvt b a; rcp .; u=add .; mul.f32 t .; cvt .; mad.24*4 . b; sub v .; cvt .; "
     "mul.f32 . u; cvt .; add .; mad.24*4 . b; sub w .; set . b; add*5 .",
     true},  // 608, 0.28
    {"div.s32",
     "x=abs a; y=abs b a; z=xor a b; t=cvt x; v=add*2 x; w=add*2 y; cvt y; rcp .; u=add .; mul.f32 t .; cvt .; "
     "mad.24*4 . y; sub v .; cvt .; mul.f32 . u; cvt .; add .; mad.24*4 . y; sub w .; set . y; add*7 . z",
     true},                                                 // 684, 0.23
    {"rem.u32", "div.u32 a b; mul.32 . b; sub a .", true},  // 728, 0.24
    {"rem.s32", "div.s32 a b; mul.32 . b; sub a .", true},  // 784, 0.20
    {"div.64", "cvt c d; rcp .; mad.24*64 . a b; add*64 .", true},
    {"rem.64", "cvt c d; rcp .; mad.24*80 . a b; add*66 .", true},
    {"div.constant", "mul.hi.u32 a; shr ."},
    {"rem.constant", "mul.hi.u32 a; shr .; mad.32 . b a"},

    {"add.64", "lo=add a c; hi=add b d lo"},
    {"shl.64", "t=shr a c; lo=shl a c; shl b c; hi=or . t"},
    {"shr.64", "t=shl b c; hi=shr b c; shr a c; lo=or . t"},
    {"set.64", "set a c; set b d ."},
    {"select.64", "set a c; t=set b d .; lo=select a c t; hi=select b d t"},

    {"bfe", "shl a; shr ."},
    {"bfi", "t=and b; shl a; and .; or . t"},
    {"shf", "t=shl b c; shr a c; or . t"},
    {"lop3", "and a b; xor . c; or ."},
    {"prmt", "shr*3 a c; and*3 . b"},
    {"popc", "add*12 a"},
    {"brev", "or*16 a"},
    {"clz", "cvt a; shr .; sub ."},
    {"bfind", "cvt a; shr .; sub ."},
    {"count.64", "add*24 a b"},
    {"video", "add*8 a b"},

    // Nothing is correctly rounded, and denormals count as zero.
    {"div.f32", "t=set.f32 b a; u=add.f32 a t; v=mov t; add.f32 b u; rcp .; mad.f32 u . v"},  // 137, 1.5
    {"div.approx", "rcp b; mul.f32 a ."},                                                     // 52, 1.9
    {"div.ftz", "rcp b; mul.f32 a ."},
    {"sqrt.f32", "rsqrt a; rcp ."},  // 56
    {"sqrt.approx", "rsqrt a; rcp ."},
    {"sqrt", "rsqrt a; rcp ."},
    {"sin.approx", "prepare a; sin ."},  // 48, 2.0
    {"ex2.approx", "prepare a; ex2 ."},
    {"ex2", "prepare a; ex2 ."},
    {"tanh", "mul.f32 a; prepare .; ex2 .; add.f32 .; rcp .; mad.f32 ."},
    {"div.f64", "add*12 c d; rcp .; mad.f64*16 . a b; add*11 .", true},  // 1366, 0.063
    {"rcp.f64", "add*8 a b; rcp .; mad.f64*10 .; add*6 .", true},
    {"sqrt.f64", "add*8 a b; rsqrt .; mad.f64*14 .; add*6 .", true},
    {"rsqrt.f64", "add*6 a b; rsqrt .; mad.f64*8 .", true},

    {"bar.warp.sync", ""},  // a warp runs in lockstep
};

}  // namespace

const InstructionSet kTesla{
    .name = "tesla", .recipes = kRecipes, .latencies = {.arithmetic = 3, .slow = 5, .far = 60}, .function_lead = 8};

}  // namespace warpsim::lower
