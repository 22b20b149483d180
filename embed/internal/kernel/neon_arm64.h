// Vector instructions that Go's assembler lacks. Operands are register numbers
// in Arm's order, destination first; each register is four 32-bit lanes.

#define OP2(code, d, n)    WORD $((code) | (n)<<5 | (d))
#define OP3(code, d, n, m) WORD $((code) | (m)<<16 | (n)<<5 | (d))

#define ADDF(d, n, m)     OP3(0x4E20D400, d, n, m)
#define SUBF(d, n, m)     OP3(0x4EA0D400, d, n, m)
#define MULF(d, n, m)     OP3(0x6E20DC00, d, n, m)
#define DIVF(d, n, m)     OP3(0x6E20FC00, d, n, m)
#define MAXF(d, n, m)     OP3(0x4E20F400, d, n, m)
#define MINF(d, n, m)     OP3(0x4EA0F400, d, n, m)
#define MULADDF(d, n, m)  OP3(0x4E20CC00, d, n, m)
#define MULSUBF(d, n, m)  OP3(0x4EA0CC00, d, n, m)
#define ADDPAIRS(d, n, m) OP3(0x6E20D400, d, n, m)
#define MAXPAIRS(d, n, m) OP3(0x6E20F400, d, n, m)
#define ADDI(d, n, m)     OP3(0x4EA08400, d, n, m)
#define COPY(d, n)        OP3(0x4EA01C00, d, n, n)
#define ZERO(d)           OP3(0x6E201C00, d, d, d)

#define ABSF(d, n)        OP2(0x4EA0F800, d, n)
#define SQRTF(d, n)       OP2(0x6EA1F800, d, n)
#define TOFLOAT(d, n)     OP2(0x4E21D800, d, n)
#define TOINT(d, n)       OP2(0x4E21A800, d, n)
#define TOEXPONENT(d, n)  OP2(0x4F375400, d, n)

// SDOT adds to each lane of d the dot product of that lane's bytes in n and lane i's in m.
#define SDOT(d, n, m, i) OP3(0x4F80E000 | ((i)&1)<<21 | ((i)>>1)<<11, d, n, m)

// EACH applies op to four registers running from d and from n, with one m; PAIRED lets m run too.
#define EACH(op, d, n, m)   op(d, n, m); op(d+1, n+1, m); op(d+2, n+2, m); op(d+3, n+3, m)
#define PAIRED(op, d, n, m) op(d, n, m); op(d+1, n+1, m+1); op(d+2, n+2, m+2); op(d+3, n+3, m+3)
#define EACH2(op, d, n)     op(d, n); op(d+1, n+1); op(d+2, n+2); op(d+3, n+3)
#define FILL(d, n)          COPY(d, n); COPY(d+1, n); COPY(d+2, n); COPY(d+3, n)
#define ZERO4(d)            ZERO(d); ZERO(d+1); ZERO(d+2); ZERO(d+3)

// Four registers hold one row of a panel.
#define ROW0  [V0.S4, V1.S4, V2.S4, V3.S4]
#define ROW4  [V4.S4, V5.S4, V6.S4, V7.S4]
#define ROW8  [V8.S4, V9.S4, V10.S4, V11.S4]
#define ROW12 [V12.S4, V13.S4, V14.S4, V15.S4]
#define ROW16 [V16.S4, V17.S4, V18.S4, V19.S4]
#define ROW24 [V24.S4, V25.S4, V26.S4, V27.S4]
