//! The `Screen` state, and the request resources that pass parameters to a screen.

use std::path::{Path, PathBuf};

use bevy::{prelude::*, state::state::StateTransitionSystems};
use rand::{TryRng, rngs::SysRng};

use super::built_in_packs::PlayablePack;
use crate::{
    bot::BotOptions,
    game::GameSetup,
    persistence::{CalendarDate, GameMode, SavedRun},
    rendering::PlayfieldView,
    replay::{Replay, ReplayError},
};

/// The active screen. Setting the state to its current value restarts that screen.
#[derive(States, Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Screen {
    /// The game's assets are loading.
    #[default]
    Loading,
    /// The assets are validated and the initial screen is selected.
    Launching,
    /// An asset failed to load or validate.
    LoadFailed,
    /// The main menu and attract mode.
    Title,
    /// Gameplay, as specified by the [`GameRequest`].
    Play,
    /// The editor, opened with a [`DesignRequest`].
    Design,
    /// The replay viewer, opened with a [`ReplayRequest`].
    Replay,
}

/// Runs in `StateTransition`, after the old screen's `OnExit` and before the new one's `OnEnter`.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ScreenTransitionSystems;

pub(crate) fn plugin(app: &mut App) {
    app.init_state::<Screen>();
    app.configure_sets(
        StateTransition,
        ScreenTransitionSystems
            .run_if(on_message::<StateTransitionEvent<Screen>>)
            .in_set(StateTransitionSystems::TransitionSchedules),
    );
}

/// The game that [`Screen::Play`] starts, or is playing.
#[derive(Resource, Clone)]
pub struct GameRequest {
    /// The pack to play.
    pub pack: PlayablePack,
    /// The game's parameters, such as difficulty, players and seed.
    pub setup: GameSetup,
    /// The date of the daily run, or `None` in other modes.
    pub daily_run_date: Option<CalendarDate>,
    /// The saved run to resume, if any.
    pub resumed_run: Option<SavedRun>,
}

impl GameRequest {
    /// Creates a request for a new game that is not a daily run.
    pub fn new(pack: PlayablePack, setup: GameSetup) -> Self {
        Self { pack, setup, daily_run_date: None, resumed_run: None }
    }

    /// Creates a request that resumes `saved_run`. Returns `None` if `pack` no longer contains its wave.
    pub(super) fn from_saved_run(pack: &PlayablePack, saved_run: &SavedRun) -> Option<Self> {
        let daily_run_date =
            if let GameMode::Daily(daily_run_date) = saved_run.score_table.mode { Some(daily_run_date) } else { None };
        Some(Self {
            pack: pack.clone(),
            setup: saved_run.create_resume_setup(pack)?,
            daily_run_date,
            resumed_run: Some(saved_run.clone()),
        })
    }

    /// Returns a copy that starts a new game, with a random seed or, for a daily run, the date's seed.
    pub(super) fn to_new_game(&self) -> Self {
        let setup = GameSetup {
            seed: self.daily_run_date.map_or_else(generate_random_seed, CalendarDate::to_seed),
            checkpoint: None,
            ..self.setup.clone()
        };
        Self { setup, resumed_run: None, ..self.clone() }
    }

    /// Inserts the request as a resource and switches to [`Screen::Play`].
    pub(crate) fn start_game(self, commands: &mut Commands) {
        commands.insert_resource(self);
        commands.set_state(Screen::Play);
    }
}

/// The parameters of the editor, [`Screen::Design`].
#[derive(Resource, Debug, Default, Clone)]
pub struct DesignRequest {
    /// The path of a pack or of a wave file.
    pub path: PathBuf,
    /// The initial stage index. The default is the wave file's stage, or else the first.
    pub start_stage: Option<usize>,
    /// The seed of the bot's attempt, or `None` to start without the bot.
    pub bot_seed: Option<u64>,
    /// The tick at which to start paused, if any.
    pub pause_at_tick: Option<u32>,
    /// The options for the game setup and the bots, such as the difficulty.
    pub bot_options: BotOptions,
}

/// The replay that [`Screen::Replay`] opens.
#[derive(Resource)]
pub struct ReplayRequest {
    /// The path of the replay file.
    pub path: PathBuf,
    /// The opened replay.
    pub replay: Replay,
    pub(crate) initial_playfield: PlayfieldView,
}

impl ReplayRequest {
    /// Opens the replay at `path`. Fails if its first tick cannot be read.
    pub fn open(path: &Path) -> Result<Self, ReplayError> {
        let mut replay = Replay::open(path)?;
        Ok(Self { path: path.into(), initial_playfield: PlayfieldView::from_replay(&mut replay, 0)?, replay })
    }

    /// Inserts the request as a resource and switches to [`Screen::Replay`].
    pub(crate) fn start_playback(self, commands: &mut Commands) {
        commands.insert_resource(self);
        commands.set_state(Screen::Replay);
    }
}

/// Returns a seed from the operating system's RNG, or 0 if that is unavailable.
pub fn generate_random_seed() -> u64 {
    SysRng.try_next_u64().unwrap_or_default()
}
