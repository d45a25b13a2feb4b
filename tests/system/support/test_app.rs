use std::{path::Path, time::Duration};

use bevy::{
    ecs::component::Mutable,
    image::{CompressedImageFormats, ImageLoader},
    input::{
        ButtonState, InputPlugin,
        gamepad::{GamepadConnection, GamepadConnectionEvent, RawGamepadButtonChangedEvent, RawGamepadEvent},
        keyboard::{Key, KeyboardInput, NativeKey},
        mouse::MouseButtonInput,
    },
    prelude::*,
    state::app::StatesPlugin,
    time::TimeUpdateStrategy,
    window::WindowEvent,
};
use polygon_invaders::{
    bot::Bots,
    editor::EditorState,
    game::{Game, GameSetup, Players},
    pack::{self, PackSource},
    persistence::{DataDirectory, SaveFile, ScoresFile, Settings},
    rendering::WindowLayout,
    screens::{self, LaunchTarget},
    ui::{DesignRequest, GameRequest, GameSession, Menu, MenuStack, PlayablePack, Screen, TimelineLayout},
    vfs,
};

/// The whole app without the renderer, audio device and window system. By default each frame runs one tick.
#[derive(Deref, DerefMut)]
pub struct TestApp(App);

impl TestApp {
    pub fn launch_title_screen(data_directory: &Path) -> Self {
        Self::new(LaunchTarget::Title, data_directory, &vfs::open_built_in_assets().unwrap())
    }

    pub fn launch_game(pack: &Path, setup: GameSetup, data_directory: &Path) -> Self {
        let source = PackSource::open(pack).unwrap();
        let pack = PlayablePack::new(
            &source,
            &pack::load_and_validate_pack(&source).unwrap(),
            &DataDirectory(data_directory.into()),
        );
        Self::new(
            LaunchTarget::Play(GameRequest::new(pack, setup).into()),
            data_directory,
            &vfs::open_built_in_assets().unwrap(),
        )
    }

    pub fn launch_editor(request: DesignRequest, data_directory: &Path) -> Self {
        Self::new(LaunchTarget::Design(request), data_directory, &vfs::open_built_in_assets().unwrap())
    }

    pub fn new(launch_target: LaunchTarget, data_directory: &Path, file_tree: &vfs::FileTree) -> Self {
        let mut app = App::new();
        vfs::register_file_tree_source(&mut app, file_tree).unwrap();
        app.add_plugins((
            MinimalPlugins,
            StatesPlugin,
            InputPlugin,
            WindowPlugin::default(),
            AssetPlugin::default(),
            ImagePlugin::default(),
        ))
        .register_asset_loader(ImageLoader::new(CompressedImageFormats::NONE))
        .add_plugins(screens::plugin(DataDirectory(data_directory.into())))
        .insert_resource(launch_target);
        app.finish();
        let mut test_app = Self(app);
        test_app.set_frame_duration(Duration::ZERO);
        let has_launched = |test_app: &mut Self| {
            !matches!(**test_app.world().resource::<State<Screen>>(), Screen::Loading | Screen::Launching)
        };
        test_app.wait_until(has_launched);
        let tick_duration = test_app.world().resource::<Time<Fixed>>().timestep();
        test_app.set_frame_duration(tick_duration);
        test_app
    }

    pub fn set_frame_duration(&mut self, duration: Duration) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(duration));
    }

    pub fn run_frames(&mut self, frame_count: u32) {
        (0..frame_count).for_each(|_| self.update());
    }

    /// Runs frames, 1 ms apart, until `condition` holds. Use it to wait for background threads.
    #[track_caller]
    pub fn wait_until(&mut self, condition: impl Fn(&mut Self) -> bool) {
        let is_condition_met = (0..100_000).any(|_| {
            std::thread::sleep(Duration::from_millis(1));
            self.update();
            condition(self)
        });
        assert!(is_condition_met, "condition not met within 100,000 frames");
    }

    /// Waits until the background writers have saved the scores and settings, without running a frame.
    #[track_caller]
    pub fn wait_for_saves(&self) {
        let is_saved = (0..2000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            self.get_resource::<ScoresFile>().is_saved() && self.get_resource::<SaveFile<Settings>>().is_saved()
        });
        assert!(is_saved, "scores or settings not saved within 20 seconds");
    }

    /// Lets the bot play the current game until `condition` holds, then runs one frame so that the app reacts.
    pub fn run_bot_until(&mut self, condition: impl Fn(&Game) -> bool) {
        let mut session = self.get_single_mut::<GameSession>();
        let (game, mut bots) = (session.current_game_mut(), Bots::new(1));
        while !condition(game) {
            assert!(game.progress().outcome().is_none(), "the game ended before `condition` was met");
            game.tick(bots.compute_intents(game));
        }
        self.update();
    }

    /// Sets the first player's score and lives.
    pub fn set_score_and_lives(&mut self, score: u64, lives: u32) {
        let mut session = self.get_single_mut::<GameSession>();
        let player = &mut session.current_game_mut().world_mut().resource_mut::<Players>().into_inner()[0];
        player.score = score;
        player.lives = lives;
    }

    /// Returns the index of the selected row in the top menu.
    pub fn selected_row_index(&self) -> usize {
        MenuStack::build_active_menu(self.world()).expect("no menu is open").1
    }

    pub fn get_resource<R: Resource>(&self) -> &R {
        self.world().resource()
    }

    /// Returns the only component of type `C`, or `None` unless there is exactly one.
    pub fn find_single<C: Component>(&self) -> Option<&C> {
        self.world().try_query::<&C>()?.single(self.world()).ok()
    }

    #[track_caller]
    pub fn get_single<C: Component>(&self) -> &C {
        self.find_single().expect("expected exactly one entity with the component")
    }

    pub fn get_single_mut<C: Component<Mutability = Mutable>>(&mut self) -> Mut<'_, C> {
        self.world_mut()
            .query::<&mut C>()
            .single_mut(self.world_mut())
            .expect("expected exactly one entity with the component")
    }

    pub fn send_message(&mut self, message: impl Message) {
        self.world_mut().write_message(message);
    }

    pub fn get_window(&mut self) -> (Entity, Window) {
        let mut windows = self.world_mut().query::<(Entity, &Window)>();
        windows.single(self.world()).map(|(entity, window)| (entity, window.clone())).unwrap()
    }

    /// Sends a key press or release. `key_text` is the character that the key types, or empty for none.
    pub fn send_key_event(&mut self, key_code: KeyCode, key_text: &str, state: ButtonState) {
        let logical_key = if key_text.is_empty() {
            Key::Unidentified(NativeKey::Unidentified)
        } else {
            Key::Character(key_text.into())
        };
        let window = self.get_window().0;
        self.send_message(KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window });
    }

    /// Presses and releases `key` within one frame.
    pub fn tap_key_with_text(&mut self, key: KeyCode, key_text: &str) {
        self.send_key_event(key, key_text, ButtonState::Pressed);
        self.send_key_event(key, key_text, ButtonState::Released);
        self.update();
    }

    pub fn tap_key(&mut self, key: KeyCode) {
        self.tap_key_with_text(key, "");
    }

    /// Types `text` using an unbound key code.
    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|character| self.tap_key_with_text(KeyCode::KeyM, &character.to_string()));
    }

    pub fn connect_gamepad(&mut self, gamepad: Option<Entity>) -> Entity {
        let gamepad = gamepad.unwrap_or_else(|| self.world_mut().spawn_empty().id());
        self.send_gamepad_connection(
            gamepad,
            GamepadConnection::Connected { name: "Pad".into(), vendor_id: None, product_id: None },
        );
        gamepad
    }

    pub fn send_gamepad_connection(&mut self, gamepad: Entity, connection: GamepadConnection) {
        self.send_message(GamepadConnectionEvent::new(gamepad, connection));
        self.run_frames(2);
    }

    pub fn tap_gamepad_button(&mut self, gamepad: Entity, button: GamepadButton) {
        for value in [1.0, 0.0] {
            self.send_message(RawGamepadEvent::Button(RawGamepadButtonChangedEvent::new(gamepad, button, value)));
            self.update();
        }
    }

    /// Moves the cursor over the menu row whose label contains `label`.
    pub fn hover_menu_row(&mut self, label: &str) {
        let centre =
            MenuStack::get_row_centre(self.world(), self.find_row_index(label)).expect("the row is out of view");
        self.move_cursor_in_ui(centre);
    }

    /// Moves the cursor to `position`, in UI pixels.
    pub fn move_cursor_in_ui(&mut self, position: Vec2) {
        let (layout, (window, _)) = (*self.get_resource::<WindowLayout>(), self.get_window());
        let window_position = layout.ui_space.to_window(position);
        self.send_message(CursorMoved {
            window,
            position: window_position.with_y(layout.window_size.y - window_position.y),
            delta: None,
        });
    }

    pub fn click_mouse_button(&mut self, button: MouseButton) {
        let window = self.get_window().0;
        for state in [ButtonState::Pressed, ButtonState::Released] {
            self.send_message(MouseButtonInput { button, state, window });
        }
        self.update();
    }

    /// Moves the cursor to `window_position`, in window pixels from the lower left, as a `WindowEvent`.
    pub fn move_cursor_in_window(&mut self, window_position: Vec2) {
        let (layout, (window, _)) = (*self.get_resource::<WindowLayout>(), self.get_window());
        self.send_message(WindowEvent::from(CursorMoved {
            window,
            position: window_position.with_y(layout.window_size.y - window_position.y),
            delta: None,
        }));
    }

    /// Moves the cursor to `position`, in field coordinates.
    pub fn move_cursor_in_field(&mut self, position: Vec2) {
        self.move_cursor_in_window(self.get_resource::<WindowLayout>().field_space.to_window(position));
    }

    /// Moves the cursor to `tick` on the editor's timeline.
    pub fn move_cursor_to_timeline_tick(&mut self, tick: u32) {
        let timeline_layout = *self.get_single::<TimelineLayout>();
        let x = timeline_layout.tick_to_x(tick, self.get_single::<EditorState>().timeline_length_ticks());
        self.move_cursor_in_window(
            timeline_layout.coordinate_space.to_window(Vec2::new(x, timeline_layout.timeline_rect.center().y)),
        );
    }

    /// Waits for the editor's background simulation of the timeline to finish.
    pub fn wait_for_timeline_simulation(&mut self) {
        self.wait_until(|test_app| test_app.get_single::<EditorState>().is_background_work_done());
    }

    pub fn send_mouse_button_event(&mut self, button: MouseButton, state: ButtonState) {
        let window = self.get_window().0;
        self.send_message(WindowEvent::from(MouseButtonInput { button, state, window }));
    }

    pub fn click_menu_row(&mut self, label: &str, button: MouseButton) {
        self.hover_menu_row(label);
        self.click_mouse_button(button);
    }

    #[track_caller]
    pub fn get_top_menu(&self) -> Menu {
        MenuStack::build_active_menu(self.world()).expect("no menu is open").0
    }

    /// Returns the title of the top menu, which is empty on the title screen.
    pub fn get_menu_title(&self) -> Option<String> {
        MenuStack::build_active_menu(self.world()).map(|(menu, _)| menu.title)
    }

    pub fn get_menu_text(&self) -> String {
        self.get_top_menu().body_lines.into_iter().map(|(line, _)| line + "\n").collect()
    }

    #[track_caller]
    pub fn find_row_index(&self, label: &str) -> usize {
        let labels: Vec<_> = self.get_top_menu().rows.into_iter().map(|row| row.label).collect();
        labels
            .iter()
            .position(|row_label| row_label.contains(label))
            .unwrap_or_else(|| panic!("no row label contains `{label}`: {labels:?}"))
    }

    /// Selects the row whose label contains `label`, by calling `move_down` repeatedly.
    #[track_caller]
    pub fn navigate_to_row(&mut self, label: &str, move_down: impl Fn(&mut Self)) {
        let (row_count, selected_index) = MenuStack::build_active_menu(self.world())
            .map(|(menu, selected_index)| (menu.rows.len(), selected_index))
            .unwrap();
        (0..(self.find_row_index(label) + row_count - selected_index) % row_count).for_each(|_| move_down(self));
    }

    /// Selects and activates the row for each of `labels` in order, by keyboard.
    #[track_caller]
    pub fn activate_menu_rows(&mut self, labels: &[&str]) {
        for label in labels {
            self.navigate_to_row(label, |test_app| test_app.tap_key(KeyCode::ArrowDown));
            self.tap_key(KeyCode::Enter);
        }
    }

    pub fn game(&self) -> &Game {
        self.get_single::<GameSession>().current_game()
    }

    pub fn current_tick(&self) -> u64 {
        self.game().progress().tick
    }

    pub fn get_ship_x(&self, player_index: usize) -> f32 {
        let ship = self.game().players()[player_index].ship.unwrap();
        self.game().world().get::<polygon_invaders::collision::Pose>(ship).unwrap().position.x
    }

    /// Spawns a hostile shot on the first player's ship, and runs one frame.
    pub fn inject_hit_on_ship(&mut self) {
        let ship_position = Vec2::new(self.get_ship_x(0), *self.game().pack().ship.y);
        let mut session = self.get_single_mut::<GameSession>();
        let pack = session.current_game().pack().clone();
        let shot = polygon_invaders::game::create_shot_bundle(
            &pack,
            pack.guns[pack.ship.gun].shot.unwrap(),
            polygon_invaders::game::Team::Hostile,
            ship_position,
            Vec2::NEG_Y,
        );
        session.current_game_mut().world_mut().spawn(shot);
        self.update();
    }
}
