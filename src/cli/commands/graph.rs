use std::fmt::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;
use zeckon::internal::{Edge, Vertex, export, layer_sizes, positions};
use zeckon::{Request, Result};

use super::positions::Solved;
use crate::cli::output::{Columns, Format, OutputArgs, Sink, answer, title};
use crate::cli::plot::{self, Picture};
use crate::cli::{Context, refusal};

/// The most positions in a picture that can still be read.
const MAX_DRAWN: usize = 120;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum What {
    /// Every move, with the positions at its ends
    Edges,
    /// The number of positions and moves in each layer
    Layers,
}

/// Export the game graph as DOT, CSV or a picture, or list the size of each layer
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon graph 9 --plot game.svg
  zeckon graph 14 --winning-only --plot strategy.png
  zeckon graph 30 -o game.dot
  zeckon graph 60 --what layers --format csv")]
pub struct Graph {
    /// What to list
    #[arg(long, default_value = "edges")]
    what: What,

    /// Keep one winning move where the winner is to move, and every reply: a winning strategy
    #[arg(long)]
    winning_only: bool,

    /// Draw the graph by layers, to a .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    solved: Solved,
    #[command(flatten)]
    output: OutputArgs,
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn dot(vertex: &Vertex, edges: &[Edge]) -> String {
    let id = |vertex: &Vertex| {
        quoted(&vertex.to_move.map_or(vertex.position.to_string(), |seat| format!("{}, seat {seat}", vertex.position)))
    };
    let style = if vertex.mover_wins { "shape=ellipse" } else { "shape=box, style=filled" };
    let mut text = format!("  {} [{style}];\n", id(vertex));
    for edge in edges {
        let _ = writeln!(
            text,
            "  {} -> {} [label={}, style={}];",
            id(vertex),
            id(&edge.to),
            quoted(&edge.name),
            if edge.winning { "bold" } else { "dashed" }
        );
    }
    text
}

fn write_edges(
    sink: &mut Sink,
    columns: &mut Columns,
    request: &Request,
    vertex: &Vertex,
    edges: &[Edge],
) -> Result<()> {
    if sink.format == Format::Dot {
        return sink.write(&Default::default(), || dot(vertex, edges));
    }
    edges.iter().try_for_each(|edge| {
        let fields = json!({
            "layer": vertex.layer,
            "seat": vertex.to_move,
            "from": vertex.position.to_string(),
            "move": edge.name,
            "to": edge.to.position.to_string(),
            "mover_wins": vertex.mover_wins,
            "winning_move": edge.winning,
        });
        let fields = answer(request, fields);
        sink.write(&fields, || columns.fields(&fields))
    })
}

impl Graph {
    fn layers(&self, context: &Context, request: &Request) -> Result<()> {
        if self.winning_only || self.plot.is_some() {
            return refusal("--what layers lists the whole game's layers; leave out --winning-only and --plot");
        }
        let (solver, mut sink) = (self.solved.solver(context)?, self.output.open(context, &[])?);
        let mut columns = Columns::new(title(request), [("layer", 6), ("positions", 13), ("moves", 14)]);
        let outcome = layer_sizes(&solver, request, |layer, positions, moves| {
            let fields = answer(
                request,
                json!({ "layer": layer, "positions": positions.to_string(), "moves": moves.to_string() }),
            );
            sink.result(&fields, || columns.fields(&fields))
        });
        sink.close(outcome)
    }

    pub fn run(self, context: &Context) -> Result<()> {
        let (request, table) = self.solved.request(false)?;
        if self.what == What::Layers {
            return self.layers(context, &request);
        }
        if request.seating.seats().len() > 2 && !self.winning_only {
            return refusal(
                "with more than two seats a position has no one value; add --winning-only, or leave out the seating",
            );
        }
        let too_large = || {
            let smaller = if self.winning_only { "a smaller n" } else { "--winning-only, a smaller n" };
            refusal(format!(
                "a picture of more than {MAX_DRAWN} positions could not be read; try {smaller}, or -o FILE.dot for Graphviz"
            ))
        };
        // A strategy is far smaller than its game, but not this much smaller.
        let most = if self.winning_only { 1e6 } else { MAX_DRAWN as f64 };
        if self.plot.is_some() && positions(&request)? > Some(most) {
            return too_large();
        }
        self.solved.note_unused_search(context);
        let picture = self.plot.as_deref().map(Picture::at).transpose()?;
        let (solver, mut sink) = (self.solved.solver(context)?, self.output.open_any(context, &[])?);
        let table = table.map_or_else(|| solver.table(&request), Ok)?;

        if let Some(picture) = picture {
            let mut graph = Vec::new();
            export(&solver, &table, request.to_move, self.winning_only, |vertex, edges| {
                graph.push((vertex, edges));
                if graph.len() > MAX_DRAWN { too_large() } else { Ok(()) }
            })?;
            let kind = if self.winning_only {
                "A winning strategy: one move for the winner, and every reply"
            } else {
                "The game graph, by layers"
            };
            picture.save(context, plot::graph(&graph, (&title(&request), kind)))?;
            if self.output.format.is_none() && self.output.output.is_none() {
                return Ok(());
            }
        }
        let is_dot = sink.format == Format::Dot;
        let width = 10 + 6 * request.start.total().max(1).ilog10() as usize;
        let columns = [("layer", 0), ("seat", 0), ("from", width), ("move", 13), ("to", width), ("winning_move", 0)];
        let mut columns =
            Columns::new(title(&request), columns.into_iter().filter(|(name, _)| self.winning_only || *name != "seat"));
        let mut write = || {
            sink.text(&if is_dot {
                format!("digraph game {{\n  label={};\n", quoted(&title(&request)))
            } else {
                String::new()
            })?;
            export(&solver, &table, request.to_move, self.winning_only, |vertex, edges| {
                write_edges(&mut sink, &mut columns, &request, &vertex, &edges)
            })?;
            sink.text(if is_dot { "}\n" } else { "" })
        };
        let outcome = write();
        sink.close(outcome)
    }
}
