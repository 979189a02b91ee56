#![no_main]

// Trusts the index that follows a magic word.
fn parse(data: &[u8]) -> u8 {
    match data.strip_prefix(b"RECORD") {
        Some([index, rest @ ..]) => rest[usize::from(*index)],
        _ => 0,
    }
}

// In a project of cargo-fuzz, fuzz_target! makes this function.
#[no_mangle]
unsafe extern "C" fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> i32 {
    let result = parse(std::slice::from_raw_parts(data, size));
    std::ptr::read_volatile(&result);
    0
}
