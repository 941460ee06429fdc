fn main() -> std::process::ExitCode {
    mocklord::main()
}
