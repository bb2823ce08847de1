// Parsing is mostly small allocations, and this allocator takes about a tenth off a large run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wavelint::main()
}
