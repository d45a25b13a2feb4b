//! A mutable copy of a body's image, used while pixels are carved out of it.

use std::sync::Arc;

use bevy::prelude::*;
use image::{Rgba, RgbaImage};

use crate::{
    collision::Pose,
    game::state::{presentation_event::PresentationEvent, sprite_frame::SpriteFrame, team::Team},
    geometry::{PixelRegion, PixelRun, RegionLocator},
    pack::Frame,
};

/// The number of removed pixels per debris particle. A sample looks as good as one particle per pixel.
const PIXELS_PER_DEBRIS_PARTICLE: usize = 3;
/// The distance from a region within which translucent (non-solid) pixels are extracted with it.
const TRANSLUCENT_MARGIN_PIXELS: i32 = 3;

const TRANSPARENT_PIXEL: Rgba<u8> = Rgba([0; 4]);

pub(super) struct CarveBuffer<'a> {
    pub entity: Entity,
    pub pose: &'a Pose,
    /// The body's frame before carving.
    pub original_sprite_frame: &'a SpriteFrame,
    pub pixels: RgbaImage,
    /// The carves of this tick that removed solid pixels, in order of time. Consecutive ones of one team are merged.
    pub carves: Vec<(Team, Vec<UVec2>)>,
}

impl CarveBuffer<'_> {
    /// Clears `pixels` and emits debris at the tick fraction `time`. Returns the number of solid pixels removed.
    pub fn remove_pixels(
        &mut self,
        pixels: impl IntoIterator<Item = UVec2>,
        time: f32,
        presentation_events: &mut MessageWriter<PresentationEvent>,
    ) -> usize {
        let local_to_world = self.pose.interpolate(time).to_affine();
        let mut removed_count = 0;
        for position in pixels {
            let pixel = std::mem::replace(self.pixels.get_pixel_mut(position.x, position.y), TRANSPARENT_PIXEL);
            if Frame::is_solid_pixel(&pixel) {
                if removed_count % PIXELS_PER_DEBRIS_PARTICLE == 0 {
                    presentation_events.write(PresentationEvent::PixelRemoved {
                        position: local_to_world
                            .transform_point2(self.original_sprite_frame.frame.pixel_centre_to_local(position)),
                        colour: pixel.0,
                    });
                }
                removed_count += 1;
            }
        }
        removed_count
    }

    /// Returns, for each of `regions`, the team whose carve disconnected it from the one at `retained_index`.
    pub fn find_severing_teams(&self, regions: &[PixelRegion], retained_index: usize) -> Vec<Team> {
        let ((last_team, _), earlier_carves) = self.carves.split_last().expect("a body fractures only after a carve");
        let (mut teams, mut pixels) = (vec![None; regions.len()], self.original_sprite_frame.frame.pixels.clone());
        for (team, carved_pixels) in earlier_carves.iter().filter(|_| regions.len() > 1) {
            let pixels = Arc::make_mut(&mut pixels);
            carved_pixels.iter().for_each(|&position| pixels[position.into()] = TRANSPARENT_PIXEL);
            let earlier_regions = Frame::find_connected_regions(pixels);
            let locator = RegionLocator::new(&earlier_regions);
            let locate = |region: &PixelRegion| locator.find_nearest_region(region.pixels().next()?.as_vec2() + 0.5);
            for (region, severing_team) in regions.iter().zip(&mut teams) {
                *severing_team =
                    severing_team.or((locate(region) != locate(&regions[retained_index])).then_some(*team));
            }
        }
        teams.into_iter().map(|team| team.unwrap_or(*last_team)).collect()
    }

    /// Removes all but the largest connected region as debris, and returns the remaining pixel count.
    pub fn retain_largest_region(&mut self, presentation_events: &mut MessageWriter<PresentationEvent>) -> u32 {
        let mut regions = Frame::find_connected_regions(&self.pixels);
        regions.sort_by_key(PixelRegion::pixel_count);
        let largest_region = regions.pop();
        self.remove_pixels(regions.iter().flat_map(PixelRegion::pixels), 1.0, presentation_events);
        largest_region.map_or(0, |region| region.pixel_count())
    }

    /// Moves `region` into a new image. Returns the image and its centre in the body's local coordinates.
    pub fn extract_region(&mut self, region: &PixelRegion) -> (RgbaImage, Vec2) {
        let image_rect = URect::new(0, 0, self.pixels.width(), self.pixels.height());
        let rect = region.bounding_rect().inflate(TRANSLUCENT_MARGIN_PIXELS).intersect(image_rect);
        let mut region_image = RgbaImage::new(rect.width(), rect.height());
        for run in &region.runs {
            let destination_run = PixelRun {
                y: run.y - rect.min.y,
                x_range: run.x_range.start - rect.min.x..run.x_range.end - rect.min.x,
            };
            get_run_bytes_mut(run, &mut self.pixels)
                .swap_with_slice(get_run_bytes_mut(&destination_run, &mut region_image));
        }

        let is_translucent = |pixel: &Rgba<u8>| pixel[3] > 0 && !Frame::is_solid_pixel(pixel);
        let row_has_translucent = |y| {
            let row = PixelRun { y, x_range: rect.min.x..rect.max.x };
            get_run_bytes_mut(&row, &mut self.pixels)
                .as_chunks()
                .0
                .iter()
                .fold(false, |found, &pixel| found | is_translucent(&Rgba(pixel)))
        };
        if (rect.min.y..rect.max.y).any(row_has_translucent) {
            for position in region.runs.iter().flat_map(|run| {
                iter_rect_pixels(run.to_rect().inflate(TRANSLUCENT_MARGIN_PIXELS).intersect(image_rect))
            }) {
                if is_translucent(&self.pixels[position.into()]) {
                    region_image[(position - rect.min).into()] =
                        std::mem::replace(&mut self.pixels[position.into()], TRANSPARENT_PIXEL);
                }
            }
        }
        (region_image, self.original_sprite_frame.frame.pixel_to_local(rect.as_rect().center()))
    }

    /// Returns the area of `region` in square field pixels.
    pub fn compute_world_area(&self, region: &PixelRegion) -> f32 {
        region.pixel_count() as f32 * self.pose.scale.element_product().abs()
    }
}

fn get_run_bytes_mut<'a>(run: &PixelRun, image: &'a mut RgbaImage) -> &'a mut [u8] {
    let row_offset = run.y * image.width();
    &mut image.as_mut()[4 * (row_offset + run.x_range.start) as usize..4 * (row_offset + run.x_range.end) as usize]
}

pub(super) fn iter_rect_pixels(rect: URect) -> impl Iterator<Item = UVec2> {
    (rect.min.y..rect.max.y).flat_map(move |y| (rect.min.x..rect.max.x).map(move |x| UVec2::new(x, y)))
}
