// Parsing and exploring make many small allocations, and the system's allocator stands out in their profile.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    chartgate::main()
}
