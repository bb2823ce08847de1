#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| wavelint::fuzz::text(text));
