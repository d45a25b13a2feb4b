//! Builds the `design` command line that reproduces one of the bot's attempts.

use std::path::{Path, PathBuf};

use super::losses::ShipLossRecord;
use crate::{
    bot::BotOptions,
    cli::common::{format_path_argument, quote_shell_argument},
    pack::{Pack, PackSource, TICKS_PER_SECOND, sanitize_text},
    vfs::normalize_name,
};

/// The editor opens this long before the loss, so that its cause is seen approaching.
const TICKS_BEFORE_LOSS: u32 = TICKS_PER_SECOND / 2;

/// The pack and bot options of a playtest, from which its `design` commands are built.
pub struct ReproCommandBuilder<'a> {
    /// The path argument as it was given on the command line.
    pub pack_path: &'a Path,
    pub source: &'a PackSource,
    pub pack: &'a Pack,
    pub bot_options: &'a BotOptions,
}

impl ReproCommandBuilder<'_> {
    /// Returns a command line that opens the attempt at `stage_index` just before `loss`.
    pub fn build_design_command(&self, stage_index: usize, loss: &ShipLossRecord) -> String {
        let mut arguments = vec![env!("CARGO_PKG_NAME").into(), "design".into()];
        match self.find_wave_file(stage_index) {
            Some(file) => arguments.push(format_path_argument(&file)),
            None => {
                arguments.extend([format_path_argument(self.pack_path), "--wave".into(), (stage_index + 1).to_string()])
            }
        }
        let start_deciseconds = loss.match_tick.saturating_sub(TICKS_BEFORE_LOSS) * 10 / TICKS_PER_SECOND;
        arguments.extend([
            "--seed".into(),
            loss.seed.to_string(),
            "--at".into(),
            (f64::from(start_deciseconds) / 10.0).to_string(),
        ]);
        arguments.extend(self.bot_options.to_cli_flags());
        let quoted_arguments: Vec<_> =
            arguments.iter().map(|argument| quote_shell_argument(&sanitize_text(argument))).collect();
        quoted_arguments.join(" ")
    }

    /// Returns the path of the stage's wave file.
    /// Returns `None` if the file is not on disk, or would open an earlier stage that has the same wave.
    fn find_wave_file(&self, stage_index: usize) -> Option<PathBuf> {
        let wave_id = self.pack.stages[stage_index].wave;
        let is_first_occurrence =
            self.pack.stages[..stage_index].iter().all(|earlier_stage| earlier_stage.wave != wave_id);
        let is_on_disk = self.source.built_in_name.is_none() && self.source.zip_path.is_none();
        let file = self
            .source
            .file_tree
            .get_file(&normalize_name(&format!("waves/{}.ron", self.pack.waves.get_name(wave_id))))?;
        (is_first_occurrence && is_on_disk).then(|| file.path.clone())
    }
}
