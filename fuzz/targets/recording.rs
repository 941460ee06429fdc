#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mocklord_services::fuzzing::recording(bytes));
