use std::process::ExitCode;

use polygon_invaders::cli::CliArguments;

fn main() -> ExitCode {
    CliArguments::parse_or_exit().run_command()
}
