/// The system's allocator is slower, and makes every thread wait while a reset frees a large state.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // Its periodic sweep would halt a worker until it has visited all that a reset freed. That memory is reused anyway.
    mimalloc::option_set(mimalloc::sys::mi_option_generic_collect, 1_000_000);
    mocklord::main()
}
