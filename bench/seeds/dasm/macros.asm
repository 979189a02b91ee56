	processor 6502
	list on
WIDTH	equ 8
MASK	= %00001111
count	set 0
twice	eqm [.. * 2]

	seg.u variables
	org $80
pointer	ds 2
row	ds.b WIDTH

	mac store
	lda #{1}
	sta {2}
	if {1} > 9
	mexit
	endif
	inx
	endm

	seg code
	org $f000
start	subroutine
	ldx #WIDTH-1
.loop	lda table,x
	and #MASK
	sta (pointer),y
	dex
	bpl .loop
	store 3, row
	store 12, row+1
	jmp (vector)

	align 4
table
	repeat 3
count	set count + 1
	dc.b count << 1, <start, >start
	repend
	ifconst WIDTH
	echo "width", WIDTH, [WIDTH / 2]d
	else
	err
	endif
vector	dc.w start
	end
