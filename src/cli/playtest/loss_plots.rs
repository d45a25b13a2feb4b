//! A scatter plot for each wave, of the x position and time of each ship loss.

use anyhow::Result;
use plotters::{coord::Shift, prelude::*};

use super::results::WaveSummary;

const COLUMN_COUNT: usize = 3;
const HEADING_HEIGHT: u32 = 36;
const PLOT_HEIGHT: u32 = 290;
const LEGEND_LINE_HEIGHT: i32 = 15;
/// The colours of the most frequent causes, in order. The last colour is for all other causes.
const CAUSE_COLOURS: [RGBColor; 4] =
    [RGBColor(214, 48, 49), RGBColor(42, 129, 190), RGBColor(230, 159, 0), RGBColor(130, 130, 140)];
/// This limit and `MAX_POINTS_PER_PLOT` keep the SVG small enough to open.
const MAX_PLOT_COUNT: usize = 60;
const MAX_POINTS_PER_PLOT: usize = 1000;
/// The number of characters that fit in the width of a plot.
const MAX_LABEL_CHARACTERS: usize = 44;

fn filter_waves_with_losses(waves: &[WaveSummary]) -> impl Iterator<Item = &WaveSummary> {
    waves.iter().filter(|wave| !wave.losses.is_empty()).take(MAX_PLOT_COUNT)
}

fn count_plot_rows(waves: &[WaveSummary]) -> usize {
    filter_waves_with_losses(waves).count().div_ceil(COLUMN_COUNT)
}

/// Returns the height in pixels of all plots and their heading.
pub fn compute_total_height(waves: &[WaveSummary]) -> u32 {
    match count_plot_rows(waves) as u32 {
        0 => 0,
        row_count => HEADING_HEIGHT + row_count * PLOT_HEIGHT,
    }
}

pub fn draw_loss_plots(area: &DrawingArea<SVGBackend, Shift>, waves: &[WaveSummary], field_width: f32) -> Result<()> {
    if count_plot_rows(waves) == 0 {
        return Ok(());
    }
    let (heading_area, plots_area) = area.split_vertically(HEADING_HEIGHT);
    heading_area.titled("Each lost ship: its x in the field, and the seconds into the wave", ("sans-serif", 20))?;
    for (wave, area) in
        filter_waves_with_losses(waves).zip(plots_area.split_evenly((count_plot_rows(waves), COLUMN_COUNT)))
    {
        draw_loss_plot(&area, wave, field_width)?;
    }
    Ok(())
}

fn draw_loss_plot(area: &DrawingArea<SVGBackend, Shift>, wave: &WaveSummary, field_width: f32) -> Result<()> {
    let (plot_area, legend_area) =
        area.split_vertically(PLOT_HEIGHT as i32 - (CAUSE_COLOURS.len() as i32 + 1) * LEGEND_LINE_HEIGHT);
    let max_seconds = wave.losses.iter().map(|loss| loss.seconds_into_wave).fold(10.0, f64::max);
    let font = ("sans-serif", 14);
    let mut chart = ChartBuilder::on(&plot_area)
        .caption(truncate_label(&wave.name), ("sans-serif", 17))
        .margin(8)
        .x_label_area_size(20)
        .y_label_area_size(40)
        .build_cartesian_2d(0.0..f64::from(field_width), 0.0..max_seconds * 1.05)?;
    let seconds = |seconds: &f64| format!("{seconds:.0} s");
    chart
        .configure_mesh()
        .x_labels(5)
        .y_labels(5)
        .max_light_lines(0)
        .label_style(font)
        .x_label_formatter(&|x| format!("{x:.0}"))
        .y_label_formatter(&seconds)
        .draw()?;

    let other_causes_index = CAUSE_COLOURS.len() - 1;
    for loss in wave.losses.iter().step_by(wave.losses.len().div_ceil(MAX_POINTS_PER_PLOT)) {
        let cause_rank =
            wave.losses_by_cause.iter().take(other_causes_index).position(|cause| cause.cause == loss.cause);
        let colour = CAUSE_COLOURS[cause_rank.unwrap_or(other_causes_index)];
        chart.draw_series([Circle::new((loss.x.into(), loss.seconds_into_wave), 3, colour.mix(0.7).filled())])?;
    }

    let mut legend_entries: Vec<_> = wave
        .losses_by_cause
        .iter()
        .take(other_causes_index)
        .map(|cause| (cause.loss_count, cause.cause.description.as_str()))
        .collect();
    let other_loss_count: usize =
        wave.losses_by_cause.iter().skip(other_causes_index).map(|cause| cause.loss_count).sum();
    legend_entries.extend((other_loss_count > 0).then_some((other_loss_count, "other causes")));
    for (line_index, ((count, description), colour)) in (0..).zip(legend_entries.into_iter().zip(&CAUSE_COLOURS)) {
        let text = truncate_label(&format!("● {count}× {description}"));
        legend_area.draw_text(&text, &font.into_font().color(colour), (48, line_index * LEGEND_LINE_HEIGHT))?;
    }
    Ok(())
}

fn truncate_label(text: &str) -> String {
    match text.char_indices().nth(MAX_LABEL_CHARACTERS) {
        Some((end_index, _)) => format!("{}…", &text[..end_index]),
        None => text.into(),
    }
}
