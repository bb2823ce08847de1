fn main() -> std::process::ExitCode {
    wavelint::main()
}
