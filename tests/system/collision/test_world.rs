//! An app with only the collider plugin, as another game would set it up.

use std::time::Duration;

use bevy::{
    asset::RenderAssetUsages, ecs::system::RunSystemOnce, image::TextureAtlasPlugin, math::DVec2, prelude::*,
    time::TimeUpdateStrategy,
};
use polygon_invaders::prelude::*;

/// Each update is one fixed tick.
#[derive(Deref, DerefMut)]
pub struct TestWorld(App);

impl TestWorld {
    pub fn new() -> Self {
        Self::with_plugin(PolygonColliderPlugin::default())
    }

    pub fn with_plugin(plugin: PolygonColliderPlugin) -> Self {
        let mut app = App::new();
        app.add_plugins((plugin, MinimalPlugins, TransformPlugin, AssetPlugin::default(), TextureAtlasPlugin));
        app.init_asset::<Image>().insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(10)));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(10)));
        // No time passes in the first update.
        app.update();
        Self(app)
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn spawn_box(&mut self, size: Vec2, position: Vec2) -> Entity {
        self.spawn((PolygonCollider::from(create_box(size)), Transform::from_translation(position.extend(0.0))))
    }

    pub fn get_transform_mut(&mut self, entity: Entity) -> Mut<'_, Transform> {
        self.world_mut().get_mut(entity).unwrap()
    }

    /// `#` is an opaque pixel.
    pub fn add_image(&mut self, rows: &[&str]) -> Handle<Image> {
        self.world_mut().resource_mut::<Assets<Image>>().add(create_image(rows))
    }

    /// Runs a tick and returns its hits.
    pub fn run_tick(&mut self) -> Vec<Hit> {
        self.update();
        self.drain_messages()
    }

    pub fn drain_messages<M: Message>(&mut self) -> Vec<M> {
        self.world_mut().resource_mut::<Messages<M>>().drain().collect()
    }

    pub fn query<T: 'static>(&mut self, run_query: impl Fn(SpatialQuery) -> T + Send + Sync + 'static) -> T {
        self.world_mut().run_system_once(move |query: SpatialQuery| run_query(query)).unwrap()
    }

    pub fn is_solid_at(&mut self, x: f32, y: f32) -> bool {
        self.query(move |query| !query.find_at_point(Vec2::new(x, y), default()).is_empty())
    }
}

pub fn create_box(size: Vec2) -> Shape {
    let vertices = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
    Shape::new([vertices.map(|vertex| DVec2::from(vertex) * size.as_dvec2())]).unwrap()
}

pub fn create_image(rows: &[&str]) -> Image {
    Image::from_dynamic(crate::support::parse_ascii_image(rows).into(), true, RenderAssetUsages::all())
}
