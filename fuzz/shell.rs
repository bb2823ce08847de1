#![no_main]

libfuzzer_sys::fuzz_target!(|script: &str| wavelint::fuzz::shell(script));
