//! Pictures. Each is drawn as SVG, and its text is set in a font that the program carries.

mod charts;
mod layered;
mod rates;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use resvg::{tiny_skia, usvg};
use zeckon::Result;
use zeckon::internal::{AtPath, Partial};

use super::{Context, refusal};
pub use charts::{Histogram, growth, histogram};
pub use layered::graph;
pub use rates::{Processor, Rate, RatePanel, rates};

const FONT: &str = "DejaVu Sans";
const BLUE: RGBColor = RGBColor(0x4c, 0x86, 0xb8);
const RED: RGBColor = RGBColor(0xc0, 0x39, 0x2b);
/// The height of the two lines of title.
const TITLES: u32 = 130;
const MAX_PNG_SIDE: f32 = 8000.0;

/// SVG text, or why it could not be drawn.
pub type Drawn<T = String> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct PlotArgs {
    /// Draw the histogram, or for several n the mean and variance, to a .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,

    /// Draw on logarithmic scales, which show the tails of a histogram, or the power of a growth
    #[arg(long, requires = "plot")]
    pub log: bool,
}

impl PlotArgs {
    pub fn open(&self, context: &Context) -> Result<Option<Picture>> {
        match &self.plot {
            Some(path) if context.leads() => Picture::at(path).map(Some),
            _ => Ok(None),
        }
    }
}

/// A picture's file, named before the work so that a bad name is refused early.
pub struct Picture {
    path: PathBuf,
    extension: String,
}

impl Picture {
    pub fn at(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if !["svg", "png", "pdf"].contains(&extension.as_str()) {
            return refusal(format!("{} is not the name of a picture; end it in .svg, .png or .pdf", path.display()));
        }
        Ok(Self { path: path.to_owned(), extension })
    }

    fn encode(&self, svg: String) -> Drawn<Vec<u8>> {
        if self.extension == "svg" {
            // The text stays text, which a viewer without this font sets in its own.
            return Ok(svg
                .replace(&format!("font-family=\"{FONT}\""), &format!("font-family=\"{FONT}, Verdana, sans-serif\""))
                .into_bytes());
        }
        let mut options = usvg::Options::default();
        options.fontdb_mut().load_font_data(dejavu::sans::regular().to_vec());
        let tree = usvg::Tree::from_str(&svg, &options)?;
        if self.extension == "pdf" {
            return Ok(svg2pdf::to_pdf(&tree, Default::default(), svg2pdf::PageOptions { dpi: 216.0 })
                .map_err(|error| error.to_string())?);
        }
        let scale = (MAX_PNG_SIDE / tree.size().width().max(tree.size().height())).min(1.0);
        let size = tree.size().to_int_size().scale_by(scale).ok_or("the picture has no size")?;
        let mut pixels = tiny_skia::Pixmap::new(size.width(), size.height()).ok_or("the picture has no size")?;
        resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
        Ok(pixels.encode_png()?)
    }

    pub fn save(self, context: &Context, drawn: Drawn) -> Result<()> {
        let bytes = drawn.and_then(|svg| self.encode(svg)).map_err(std::io::Error::other).at(&self.path)?;
        let mut partial = Partial::claim(&self.path)?;
        partial.begin(&*context.console)?.write_all(&bytes).at(&self.path)?;
        partial.commit(&*context.console)
    }
}

fn centred(size: u32) -> TextStyle<'static> {
    TextStyle::from((FONT, size)).pos(Pos::new(HPos::Center, VPos::Center))
}

/// A white page with a title and a subtitle, and under them what `draw` puts there.
fn page((width, height): (u32, u32), titles: (&str, &str), draw: impl FnOnce(&Area) -> Drawn<()>) -> Drawn {
    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area();
        root.fill(&WHITE)?;
        for (text, size, y) in [(titles.0, 48, 45), (titles.1, 36, 100)] {
            let fitting = size.min(2 * width / text.chars().count().max(1) as u32);
            root.draw_text(text, &centred(fitting), (width as i32 / 2, y))?;
        }
        draw(&root.margin(TITLES, 0, 0, 0))?;
        root.present()?;
    }
    // A rule file's name may have these two, and XML has no way to write them.
    Ok(svg.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
}
