fn main() -> std::process::ExitCode {
    chartgate::main()
}
