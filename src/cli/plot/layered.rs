//! A game graph drawn by layers.
//!
//! Each layer is a row of positions, with a row of move labels under it. An edge has a slot in every row that it
//! crosses, so it never runs through a box. Rows are ordered, and then spaced, towards the mean of their neighbours.

use plotters::prelude::*;
use zeckon::internal::{Edge, Vertex};

use super::{BLUE, Drawn, TITLES, centred, page};

const ROW: i32 = 62;
const HALF_HEIGHT: i32 = 22;
const LETTER: f64 = 15.0;
const LEGEND: [&str; 2] =
    ["Dark box: the side to move cannot force a win. Open box: it can.", "Thick line: a winning move."];

#[derive(Default)]
struct Slot {
    row: usize,
    text: String,
    /// For a position, whether the mover wins.
    position: Option<bool>,
    x: f64,
    neighbours: Vec<usize>,
}

impl Slot {
    fn half_width(&self) -> f64 {
        LETTER * self.text.chars().count() as f64 / 2.0 + if self.position.is_some() { 14.0 } else { 0.0 }
    }
}

/// `1^3 2` as `1³ 2`.
fn label(vertex: &Vertex) -> String {
    let raised = |digit: u8| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(usize::from(digit - b'0'));
    let piece = |&(term, count): &(u64, u64)| {
        term.to_string() + &count.to_string().bytes().filter(|_| count > 1).filter_map(raised).collect::<String>()
    };
    let pieces =
        vertex.position.pieces().iter().map(piece).reduce(|all, piece| all + " " + &piece).unwrap_or("empty".into());
    vertex.to_move.map_or(pieces.clone(), |seat| format!("{pieces} | {seat}"))
}

/// The slots, positions first, and the slots along each edge with whether it wins.
fn slots(graph: &[(Vertex, Vec<Edge>)]) -> (Vec<Slot>, Vec<(Vec<usize>, bool)>) {
    let mut layers: Vec<u64> = graph.iter().map(|(vertex, _)| vertex.layer).collect();
    layers.sort_unstable();
    layers.dedup();
    let row = |vertex: &Vertex| 2 * layers.partition_point(|&layer| layer < vertex.layer);
    let slot = |(vertex, _): &(Vertex, _)| Slot {
        row: row(vertex),
        text: label(vertex),
        position: Some(vertex.mover_wins),
        ..Slot::default()
    };
    let (mut slots, mut paths): (Vec<Slot>, _) = (graph.iter().map(slot).collect(), Vec::new());
    for (from, edge) in
        graph.iter().enumerate().flat_map(|(from, (_, edges))| edges.iter().map(move |edge| (from, edge)))
    {
        let to = graph
            .iter()
            .position(|(vertex, _)| (&vertex.position, vertex.to_move) == (&edge.to.position, edge.to.to_move));
        let (mut path, mut text) = (vec![from], edge.name.replace("->", "→"));
        for row in slots[from].row + 1..row(&edge.to) {
            path.push(slots.len());
            slots.push(Slot { row, text: std::mem::take(&mut text), ..Slot::default() });
        }
        path.extend(to);
        for pair in path.windows(2) {
            slots[pair[0]].neighbours.push(pair[1]);
            slots[pair[1]].neighbours.push(pair[0]);
        }
        paths.push((path, edge.winning));
    }
    (slots, paths)
}

fn arrange(slots: &mut [Slot]) {
    let mut rows = vec![Vec::new(); slots.iter().map(|slot| slot.row + 1).max().unwrap_or(0)];
    slots.iter().enumerate().for_each(|(index, slot)| rows[slot.row].push(index));
    for round in 0..200 {
        let (downward, ordering) = (round % 2 == 0, round < 9);
        for number in
            (0..rows.len()).map(|step| if downward { step } else { rows.len() - 1 - step }).collect::<Vec<_>>()
        {
            // Ordering looks only at the row just placed; spacing looks both ways, which straightens the edges.
            let wish = |slot: &Slot| {
                let pulling = slot
                    .neighbours
                    .iter()
                    .map(|&other| &slots[other])
                    .filter(|other| !ordering || (other.row < number) == downward);
                let (sum, count) = pulling.fold((0.0, 0.0), |(sum, count), other| (sum + other.x, count + 1.0));
                if count > 0.0 { sum / count } else { slot.x }
            };
            let mut wishes: Vec<(usize, f64)> =
                rows[number].iter().map(|&index| (index, wish(&slots[index]))).collect();
            if ordering {
                wishes.sort_by(|a, b| a.1.total_cmp(&b.1));
            }
            // The mean of packing from the left and from the right keeps the gaps and favours no side.
            let gap = |at: usize| slots[wishes[at - 1].0].half_width() + slots[wishes[at].0].half_width() + 26.0;
            let (mut left, mut right): (Vec<f64>, Vec<f64>) = wishes.iter().map(|&(_, x)| (x, x)).unzip();
            (1..wishes.len()).for_each(|at| left[at] = left[at].max(left[at - 1] + gap(at)));
            (1..wishes.len()).rev().for_each(|at| right[at - 1] = right[at - 1].min(right[at] - gap(at)));
            wishes.iter().enumerate().for_each(|(at, &(index, _))| slots[index].x = left[at].midpoint(right[at]));
            rows[number] = wishes.into_iter().map(|(index, _)| index).collect();
        }
    }
}

pub fn graph(graph: &[(Vertex, Vec<Edge>)], titles: (&str, &str)) -> Drawn {
    let (mut slots, paths) = slots(graph);
    arrange(&mut slots);
    let left = slots.iter().map(|slot| slot.x - slot.half_width()).fold(f64::MAX, f64::min);
    let right = slots.iter().map(|slot| slot.x + slot.half_width()).fold(f64::MIN, f64::max);
    let (width, bottom) =
        ((right - left + 80.0).max(1000.0), ROW * (slots.iter().map(|slot| slot.row).max().unwrap_or(0) as i32 + 1));
    let centre = |slot: &Slot| ((slot.x - left.midpoint(right) + width / 2.0) as i32, ROW * slot.row as i32 + ROW / 2);
    page((width as u32, TITLES + bottom as u32 + 110), titles, |area| {
        for (path, winning) in &paths {
            let points = path.iter().map(|&index| &slots[index]).flat_map(|slot| {
                let ((x, y), reach) = (centre(slot), if slot.position.is_some() { HALF_HEIGHT } else { 12 });
                [(x, y - reach), (x, y + reach)]
            });
            let style = if *winning { BLUE.stroke_width(5) } else { BLACK.mix(0.45).stroke_width(2) };
            area.draw(&PathElement::new(points.collect::<Vec<_>>(), style))?;
        }
        for slot in slots.iter().filter(|slot| !slot.text.is_empty()) {
            let ((x, y), half, dark) = (centre(slot), slot.half_width() as i32, slot.position == Some(false));
            let reach = if slot.position.is_some() { HALF_HEIGHT } else { 12 };
            let corners = [(x - half, y - reach), (x + half, y + reach)];
            area.draw(&Rectangle::new(corners, if dark { RGBColor(0x22, 0x2b, 0x38) } else { WHITE }.filled()))?;
            slot.position.map(|_| area.draw(&Rectangle::new(corners, BLACK.stroke_width(2)))).transpose()?;
            let size = if slot.position.is_some() { 34 } else { 24 };
            area.draw_text(&slot.text, &centred(size).color(if dark { &WHITE } else { &BLACK }), (x, y + 2))?;
        }
        let seats = if graph[0].0.to_move.is_some() { " After the bar: the seat to move." } else { "" };
        for (line, y) in [(LEGEND[0].to_owned(), 35), (LEGEND[1].to_owned() + seats, 75)] {
            area.draw_text(&line, &centred(30), (width as i32 / 2, bottom + y))?;
        }
        Ok(())
    })
}
