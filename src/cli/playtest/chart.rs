//! The `--chart` SVG: each wave's mean ship losses and clear rate.

use anyhow::Result;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::{loss_plots, results::WaveSummary};

const CHART_WIDTH: u32 = 960;
const CURVE_HEIGHT: u32 = 480;
const SECTOR_COLOURS: [RGBColor; 4] =
    [RGBColor(42, 129, 190), RGBColor(224, 102, 46), RGBColor(31, 142, 95), RGBColor(160, 74, 204)];
const BAR_COLOUR: RGBColor = RGBColor(226, 229, 238);
/// With more waves than this, the name labels would overlap and are omitted.
const MAX_LABELLED_WAVES: usize = 60;

pub fn render_chart_svg(title: &str, waves: &[WaveSummary], field_width: f32) -> Result<String> {
    let mut svg = String::new();
    {
        let size = (CHART_WIDTH, CURVE_HEIGHT + loss_plots::compute_total_height(waves));
        let root_area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        root_area.fill(&WHITE)?;
        let (curve_area, loss_plots_area) = root_area.split_vertically(CURVE_HEIGHT);
        draw_difficulty_curve(&curve_area, title, waves)?;
        loss_plots::draw_loss_plots(&loss_plots_area, waves, field_width)?;
        root_area.present()?;
    }
    // Titles contain no control characters, so these are the only characters left that XML forbids.
    Ok(svg.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
}

fn draw_difficulty_curve(area: &DrawingArea<SVGBackend, Shift>, title: &str, waves: &[WaveSummary]) -> Result<()> {
    let (x_range, max_y) =
        (-0.5..waves.len() as f64 - 0.5, waves.iter().map(|wave| wave.mean_deaths).fold(1.0, f64::max) * 1.1);
    let mut chart = ChartBuilder::on(area)
        .caption(title, ("sans-serif", 24))
        .margin(12)
        .x_label_area_size(120)
        .y_label_area_size(50)
        .right_y_label_area_size(50)
        .build_cartesian_2d(x_range.clone(), 0.0..max_y)?
        .set_secondary_coord(x_range, 0.0..100.0);
    let font = ("sans-serif", 15);
    chart
        .configure_mesh()
        .disable_mesh()
        .x_labels(0)
        .label_style(font)
        .y_desc("Ships lost in an attempt (line)")
        .draw()?;
    chart
        .configure_secondary_axes()
        .label_style(font)
        .y_label_formatter(&|clear_percent| format!("{clear_percent:.0}%"))
        .y_desc("Cleared (bars)")
        .draw()?;

    let waves_with_x: Vec<_> = waves.iter().enumerate().map(|(x, wave)| (x as f64, wave)).collect();
    let create_bar = |&(x, wave): &(f64, &WaveSummary)| {
        Rectangle::new(
            [(x - 0.35, 0.0), (x + 0.35, 100.0 * wave.clear_count as f64 / wave.attempt_count as f64)],
            BAR_COLOUR.filled(),
        )
    };
    chart.draw_secondary_series(waves_with_x.iter().map(create_bar))?;
    for (sector_waves, colour) in
        waves_with_x.chunk_by(|a, b| a.1.sector_name == b.1.sector_name).zip(SECTOR_COLOURS.iter().cycle())
    {
        chart.draw_series(
            LineSeries::new(
                sector_waves.iter().map(|&(x, wave)| (x, wave.mean_deaths)),
                colour.filled().stroke_width(2),
            )
            .point_size(4),
        )?;
        let style =
            font.into_font().transform(FontTransform::Rotate90).color(colour).pos(Pos::new(HPos::Left, VPos::Center));
        for &(x, wave) in sector_waves.iter().filter(|_| waves.len() <= MAX_LABELLED_WAVES) {
            let (x, y) = chart.backend_coord(&(x, 0.0));
            area.draw_text(&wave.name, &style, (x, y + 8))?;
        }
    }
    Ok(())
}
