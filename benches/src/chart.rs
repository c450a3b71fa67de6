//! The README's picture.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const FONT: (&str, i32) = ("sans-serif", 16);
const SERIES: [(&str, RGBColor); 2] =
    [("mbf", RGBColor(0, 114, 178)), ("best other tool", RGBColor(170, 170, 170))];

/// Draws a pair of bars for each row: its name, then our and the baseline's multiple of the floor.
///
/// # Errors
/// The file cannot be written.
pub fn draw(path: &Path, rows: &[(String, [f64; 2])]) -> Result<()> {
    let area = SVGBackend::new(path, (720, 70 + 40 * rows.len() as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let longest = rows.iter().flat_map(|(_, bars)| *bars).fold(1.0, f64::max);
    let mut chart = (ChartBuilder::on(&area).margin(10).margin_left(170).x_label_area_size(48))
        .build_cartesian_2d(1.0..longest + 0.5, -(rows.len() as f64)..0.0)?;
    (chart.configure_mesh().disable_mesh().label_style(FONT).axis_desc_style(FONT))
        .x_desc("Queries as a multiple of the floor (1 is no waste)")
        .draw()?;
    let text = |side| TextStyle::from(FONT).pos(Pos::new(side, VPos::Center));
    for (row, (name, _)) in rows.iter().enumerate() {
        let (x, y) = chart.backend_coord(&(1.0, -0.5 - row as f64));
        area.draw_text(name, &text(HPos::Right), (x - 8, y))?;
    }
    for (series, (name, colour)) in SERIES.into_iter().enumerate() {
        let bars = rows.iter().enumerate().map(|(row, (_, bars))| {
            let top = -0.12 - row as f64 - 0.38 * series as f64;
            Rectangle::new([(1.0, top), (bars[series], top - 0.36)], colour.filled())
        });
        let key = move |(x, y)| Rectangle::new([(x, y - 6), (x + 14, y + 6)], colour.filled());
        chart.draw_series(bars)?.label(name).legend(key);
    }
    chart
        .configure_series_labels()
        .label_font(FONT)
        .position(SeriesLabelPosition::LowerRight)
        .draw()?;
    Ok(area.present()?)
}
