	processor 6502
	incdir "lib"
	org $1000, $ff
	rorg $200
text:	.byte "Hello", 0, 'a
	.word text, * + 2
	.long $12345678
	hex 00 a1b2 ff
	ds.w 2, $eaea
plus	eqm .. + 1
	dv.b plus 1, 2, 3
	rend
	ifnconst later
	nop
	endif
flag	= [text != 0] && [~5 % 3 ^ 017 | 1]
later	lda.w $10
	lda.z $10,x
	asl
	cmp ($20,x)
	bne later ; back
