//! SVG plots.

use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::output;

const FONT: (&str, i32) = ("sans-serif", 17);
const PANEL: (u32, u32) = (500, 420);
const LEGEND_WIDTH: u32 = 170;
const GRID: RGBColor = RGBColor(228, 228, 228);
/// Okabe and Ito's colours, which stay apart for colour-blind readers, and four more.
const COLOURS: [u32; 11] = [
    0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0x999999, 0x882255,
    0x999933, 0x6633cc,
];

/// One line of a plot. Lines with the same name share a colour and an entry in the legend.
#[derive(Clone)]
pub(crate) struct Series {
    pub(crate) name: String,
    /// x, y and the standard error of y.
    pub(crate) points: Vec<(usize, f64, f64)>,
    pub(crate) dashed: bool,
}

impl Series {
    pub(crate) fn new(
        name: impl Into<String>,
        points: impl IntoIterator<Item = (usize, f64, f64)>,
    ) -> Self {
        Self { name: name.into(), points: points.into_iter().collect(), dashed: false }
    }
}

pub(crate) struct Panel {
    pub(crate) x_label: &'static str,
    pub(crate) y_label: &'static str,
    pub(crate) series: Vec<Series>,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

fn save(path: &Path, size: (u32, u32), draw: impl FnOnce(&Area) -> Result<()>) -> Result<()> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        draw(&area)?;
        area.present()?;
    }
    output::file(path, svg)
}

fn colour(index: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[index % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

/// Two standard errors either side, or nothing if the error is unknown.
fn interval(value: f64, error: f64) -> [f64; 2] {
    [-2.0, 2.0].map(|side| value + side * error.max(0.0))
}

/// Draws line charts side by side, with one legend.
pub(crate) fn lines(path: &Path, panels: &[Panel]) -> Result<()> {
    let mut names = Vec::new();
    for series in panels.iter().flat_map(|panel| &panel.series) {
        if !names.contains(&&series.name) {
            names.push(&series.name);
        }
    }
    let width = PANEL.0 * panels.len() as u32;
    save(path, (width + LEGEND_WIDTH, PANEL.1), |area| {
        let (charts, legend) = area.split_horizontally(width);
        for (area, panel) in charts.split_evenly((1, panels.len())).iter().zip(panels) {
            draw_panel(area, panel, |name| {
                colour(names.iter().take_while(|&&other| other != name).count())
            })?;
        }
        for (i, name) in names.iter().enumerate() {
            let y = 26 + 23 * i as i32;
            legend.draw(&PathElement::new([(4, y), (28, y)], colour(i).stroke_width(3)))?;
            legend.draw(&Text::new(name.as_str(), (36, y - 6), FONT))?;
        }
        Ok(())
    })
}

fn draw_panel(area: &Area, panel: &Panel, colour_of: impl Fn(&str) -> RGBColor) -> Result<()> {
    let points = || panel.series.iter().flat_map(|series| &series.points);
    let (xs, ys) = (
        || points().map(|point| point.0),
        || points().flat_map(|&(_, y, error)| interval(y, error)),
    );
    let (low, high) = (ys().fold(f64::MAX, f64::min), ys().fold(f64::MIN, f64::max));
    let margin = 0.04 * (high - low).max(1e-9);
    let mut chart = ChartBuilder::on(area)
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(62)
        .build_cartesian_2d(
        xs().min().unwrap_or(0)..xs().max().unwrap_or(1),
        low - margin..high + margin,
    )?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(panel.x_label).y_desc(panel.y_label).x_labels(13).label_style(FONT);
    mesh.y_label_formatter(&|y| format!("{}", (y * 1e6).round() / 1e6 + 0.0));
    mesh.max_light_lines(1).light_line_style(GRID).bold_line_style(GRID).draw()?;
    for Series { name, points, dashed } in &panel.series {
        let (colour, line) = (colour_of(name), points.iter().map(|&(x, y, _)| (x, y)));
        if *dashed {
            chart.draw_series(DashedLineSeries::new(line, 6, 5, colour.stroke_width(2)))?;
        } else {
            chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
        }
        for &(x, y, error) in points.iter().filter(|point| point.2 > 0.0) {
            chart
                .plotting_area()
                .draw(&PathElement::new(interval(y, error).map(|y| (x, y)), colour))?;
            chart.plotting_area().draw(&Circle::new((x, y), 3, colour.filled()))?;
        }
    }
    Ok(())
}

/// Draws a bar for each name, value and standard error.
pub(crate) fn bars(path: &Path, label: &str, bars: &[(&str, f64, f64)]) -> Result<()> {
    let longest =
        bars.iter().map(|&(_, value, error)| interval(value, error)[1]).fold(1e-9, f64::max);
    save(path, (PANEL.0 + LEGEND_WIDTH, 80 + 34 * bars.len() as u32), |area| {
        let mut chart = ChartBuilder::on(area)
            .margin(16)
            .margin_left(LEGEND_WIDTH - 24)
            .x_label_area_size(44)
            .build_cartesian_2d(0.0..1.05 * longest, -(bars.len() as f64)..0.0)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh()
            .x_desc(label)
            .label_style(FONT)
            .max_light_lines(0)
            .bold_line_style(GRID)
            .draw()?;
        for (i, &(name, value, error)) in bars.iter().enumerate() {
            let y = -(i as f64) - 0.5;
            chart
                .plotting_area()
                .draw(&Rectangle::new([(0.0, y + 0.35), (value, y - 0.35)], colour(5).filled()))?;
            chart.plotting_area().draw(&PathElement::new(
                interval(value, error).map(|x| (x, y)),
                BLACK.stroke_width(2),
            ))?;
            area.draw(&Text::new(name, (16, chart.backend_coord(&(0.0, y)).1 - 6), FONT))?;
        }
        Ok(())
    })
}
