use clap::Parser;

#[derive(Parser)]
struct Flags {
    command: Option<String>,
    #[arg(short, long, default_value_t = 8000)]
    port: u16,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long)]
    lenient: bool,
    #[arg(long)]
    skip_rule: Vec<String>,
}

fn main() -> anyhow::Result<()> {
    let flags = Flags::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let config = mocklord::Config::default().port(flags.port).seed(flags.seed);
    let config = flags.skip_rule.iter().fold(config, |config, name| config.skip_rule(name));
    let server = mocklord::Server::start(if flags.lenient { config.lenient() } else { config })?;
    println!("Mocklord is listening on http://{}", server.address());
    loop {
        std::thread::park();
    }
}
