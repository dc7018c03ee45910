//! The page that every picture is drawn on, with its font and its colours. All lengths are in pixels.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// The program carries this font.
pub const FONT: &str = "DejaVu Sans";
pub const BLUE: RGBColor = RGBColor(0x4c, 0x86, 0xb8);
pub const RED: RGBColor = RGBColor(0xc0, 0x39, 0x2b);
/// The height of the two lines of title.
pub const TITLES_HEIGHT: u32 = 130;

/// SVG text, or why it could not be drawn.
pub type Drawn<T = String> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
pub type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub struct Titles {
    pub title: String,
    pub subtitle: String,
}

#[derive(Clone, Copy)]
pub struct PaperSize {
    pub width: u32,
    /// The titles included.
    pub height: u32,
}

/// A white page with its titles, and under them what `draw` puts there.
pub fn page(size: PaperSize, titles: &Titles, draw: impl FnOnce(&Canvas) -> Drawn<()>) -> Drawn {
    const TITLE_SIZE: u32 = 48;
    const TITLE_Y: i32 = 45;
    const SUBTITLE_SIZE: u32 = 36;
    const SUBTITLE_Y: i32 = 100;

    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, (size.width, size.height)).into_drawing_area();
        root.fill(&WHITE)?;
        let draw_title = |text: &str, font_size: u32, y: i32| {
            let style = centred(font_size.min(largest_font(text, size.width)));
            root.draw_text(text, &style, (size.width as i32 / 2, y))
        };
        draw_title(&titles.title, TITLE_SIZE, TITLE_Y)?;
        draw_title(&titles.subtitle, SUBTITLE_SIZE, SUBTITLE_Y)?;
        draw(&root.margin(TITLES_HEIGHT, 0, 0, 0))?;
        root.present()?;
    }
    // A rule file's name may have these two, and XML has no way to write them.
    Ok(svg.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
}

pub fn centred(font_size: u32) -> TextStyle<'static> {
    TextStyle::from((FONT, font_size)).pos(Pos::new(HPos::Center, VPos::Center))
}

/// The font size at which `text` fills `width`. A character is about half as wide as that size.
pub fn largest_font(text: &str, width: u32) -> u32 {
    2 * width / text.chars().count().max(1) as u32
}
