/// The system's allocator is slower, and makes every thread wait while a reset frees a large state.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mocklord::main()
}
