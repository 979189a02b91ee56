package main

// #include <stddef.h>
// #include <stdint.h>
import "C"

import "unsafe"

// parse trusts the index that follows a magic word.
func parse(data []byte) byte {
	if len(data) > 7 && string(data[:6]) == "RECORD" {
		return data[7:][data[6]]
	}
	return 0
}

var result byte

//export LLVMFuzzerTestOneInput
func LLVMFuzzerTestOneInput(data *C.uint8_t, size C.size_t) C.int {
	result = parse(C.GoBytes(unsafe.Pointer(data), C.int(size)))
	return 0
}

func main() {}
