//! Tests of the `collision` module.

mod hits;
mod limits;
mod plugin;
mod spatial_queries;
mod sprites;
mod test_world;
