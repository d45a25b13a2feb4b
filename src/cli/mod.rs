//! The command line. Results go to stdout, and diagnostics and progress to stderr.
//! The exit status is 0 on success, 1 for invalid input or a system error, and 2 for a usage error.

mod check;
mod common;
mod design;
mod new;
mod outline;
mod output_file;
mod playtest;
mod replay;
mod share;
#[cfg(windows)]
mod windows_console;

use std::{
    env,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::{
    Parser, Subcommand,
    error::{ContextKind, ContextValue},
};

use self::common::{load_pack, select_wave_sequence};
use crate::{
    game::GameSetup,
    pack::{Diagnostics, sanitize_text},
    persistence::{self, DataDirectory},
    replay::has_replay_extension,
    screens::{self, LaunchTarget},
    ui::{GameRequest, PlayablePack},
    vfs,
};

/// A Space Invaders game in which what you see is what hits. With no command, it opens the title screen,
/// or plays the PATH that it is given.
#[derive(Parser)]
#[command(
    version,
    after_help = "PATH is a pack's directory or zip, one wave file inside a pack, or a built-in pack: campaign, classic, \
                  cookbook, starter."
)]
pub struct CliArguments {
    /// The directory for settings.ron, scores.ron, packs/ and replays/
    #[arg(long, value_name = "DIRECTORY", global = true)]
    data_dir: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<CliCommand>,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Start a game, skipping the title screen
    Play {
        path: PathBuf,
        /// Seed the random number generator, to make the game repeatable
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
    },
    /// Open a pack in the editor, which reloads it on every save
    Design(design::DesignArguments),
    /// Report the errors and warnings in a pack
    Check(check::CheckArguments),
    /// Let a bot play, and print the results
    Playtest(playtest::PlaytestArguments),
    /// Show the collider that is traced from a sprite
    Outline(outline::OutlineArguments),
    /// Create a pack from a template
    New(new::NewArguments),
    /// Watch a recorded game
    Replay(replay::ReplayArguments),
    /// Check a pack, and write it as one zip
    Share(share::ShareArguments),
}

impl CliArguments {
    /// Parses the process arguments, or exits with a usage error. A path with no command implies `play` or `replay`.
    pub fn parse_or_exit() -> Self {
        let mut raw_arguments: Vec<_> = env::args_os().collect();
        let error = match Self::try_parse_from(&raw_arguments) {
            Ok(arguments) => return arguments,
            Err(error) => error,
        };
        // A word that is not a path keeps clap's error, which suggests a similar command.
        if let Some(ContextValue::String(subcommand)) = error.get(ContextKind::InvalidSubcommand)
            && (subcommand.contains(['.', '/', '\\'])
                || Path::new(subcommand).exists()
                || vfs::BUILT_IN_PACK_NAMES.contains(&subcommand.as_str()))
        {
            raw_arguments.insert(1, if has_replay_extension(subcommand.as_ref()) { "replay" } else { "play" }.into());
            return Self::parse_from(raw_arguments);
        }
        error.exit()
    }

    /// Runs the command, prints any error to stderr, and returns the exit status.
    pub fn run_command(self) -> ExitCode {
        #[cfg(windows)]
        if !self.needs_console() {
            windows_console::detach_console_if_unshared();
        }
        let Err(error) = self.dispatch_command(&mut io::stdout()) else { return ExitCode::SUCCESS };
        #[cfg(windows)]
        windows_console::show_error_box_if_detached(&format!("{error:#}"));
        if let Some(diagnostics) = error.downcast_ref::<Diagnostics>() {
            diagnostics.print_to_stderr();
        } else if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            // A broken pipe, as from `| head`, needs no message. Any other error gets one.
            let lines: Vec<_> = format!("{error:#}").lines().map(sanitize_text).collect();
            _ = writeln!(io::stderr(), "error: {}", lines.join("\n"));
        }
        ExitCode::FAILURE
    }

    /// Returns whether the command prints results or diagnostics, and so needs a console.
    #[cfg(windows)]
    fn needs_console(&self) -> bool {
        match &self.command {
            None | Some(CliCommand::Play { .. }) => false,
            Some(CliCommand::Replay(arguments)) => arguments.json,
            Some(_) => true,
        }
    }

    fn dispatch_command(self, output: &mut impl Write) -> Result<()> {
        let find_data_directory = || {
            let path = self.data_dir.clone().or_else(persistence::get_default_data_directory);
            path.map(DataDirectory).context("this system has no default data directory: give one with --data-dir")
        };
        let launch_target = match self.command {
            Some(CliCommand::Check(arguments)) => return check::run_check(arguments, output),
            Some(CliCommand::Playtest(arguments)) => return playtest::run_playtest(arguments, output),
            Some(CliCommand::Outline(arguments)) => return outline::run_outline(arguments, output),
            Some(CliCommand::New(arguments)) => return new::run_new(arguments, output),
            Some(CliCommand::Share(arguments)) => return share::run_share(arguments, output),
            Some(CliCommand::Play { path, seed }) => {
                let (source, loaded_pack) = load_pack(&path)?;
                let setup = GameSetup {
                    seed: seed.unwrap_or_else(crate::ui::generate_random_seed),
                    wave_sequence: select_wave_sequence(&loaded_pack),
                    ..GameSetup::default()
                };
                let pack = PlayablePack::new(&source, &loaded_pack, &find_data_directory()?);
                LaunchTarget::Play(GameRequest::new(pack, setup).into())
            }
            Some(CliCommand::Design(arguments)) => LaunchTarget::Design(design::build_design_request(arguments)?),
            Some(CliCommand::Replay(arguments)) => {
                let Some(request) = replay::open_or_print_replay(arguments, output)? else { return Ok(()) };
                LaunchTarget::Replay(request.into())
            }
            None => LaunchTarget::Title,
        };
        screens::run_windowed_app(launch_target, find_data_directory()?)
    }
}
