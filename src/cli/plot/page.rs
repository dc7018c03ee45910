//! The page that every picture is drawn on, with its font and its colours. All lengths are in pixels.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// The program carries this font.
pub const FONT: &str = "DejaVu Sans";
pub const BLUE: RGBColor = RGBColor(0x4c, 0x86, 0xb8);
pub const RED: RGBColor = RGBColor(0xc0, 0x39, 0x2b);
pub const DARK: RGBColor = RGBColor(0x22, 0x2b, 0x38);
/// The height of the two lines of title.
const TITLES_HEIGHT: u32 = 130;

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
    /// Without the titles.
    pub height: u32,
}

/// A white page with its titles, if it has any, and under them what `draw` puts there.
pub fn page(size: PaperSize, titles: Option<&Titles>, draw: impl FnOnce(&Canvas) -> Drawn<()>) -> Drawn {
    let top = if titles.is_some() { TITLES_HEIGHT } else { 0 };
    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, (size.width, top + size.height)).into_drawing_area();
        root.fill(&WHITE)?;
        if let Some(titles) = titles {
            draw_titles(&root, titles)?;
        }
        draw(&root.margin(top, 0, 0, 0))?;
        root.present()?;
    }
    // A rule file's name may have these two, and XML has no way to write them.
    Ok(svg.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
}

/// The SVG of a [`page`], with more `elements` behind all that was drawn on it. That is the way to draw a curve, which
/// a [`Canvas`] cannot.
pub fn with_underlay(mut svg: String, titles: Option<&Titles>, elements: &str) -> Drawn {
    let top = if titles.is_some() { TITLES_HEIGHT } else { 0 };
    // The first element is the white paper.
    let after_paper = svg.find("/>").ok_or("the page has no paper")? + "/>".len();
    svg.insert_str(after_paper, &format!("\n<g transform=\"translate(0 {top})\">\n{elements}</g>"));
    Ok(svg)
}

fn draw_titles(root: &Canvas, titles: &Titles) -> Drawn<()> {
    const TITLE_SIZE: u32 = 48;
    const TITLE_Y: i32 = 45;
    const SUBTITLE_SIZE: u32 = 36;
    const SUBTITLE_Y: i32 = 100;

    let (width, _) = root.dim_in_pixel();
    let draw_line = |text: &str, font_size: u32, y: i32| {
        let style = centred(font_size.min(largest_font(text, width)));
        root.draw_text(text, &style, (width as i32 / 2, y))
    };
    draw_line(&titles.title, TITLE_SIZE, TITLE_Y)?;
    draw_line(&titles.subtitle, SUBTITLE_SIZE, SUBTITLE_Y)?;
    Ok(())
}

pub fn centred(font_size: u32) -> TextStyle<'static> {
    TextStyle::from((FONT, font_size)).pos(Pos::new(HPos::Center, VPos::Center))
}

/// The font size at which `text` fills `width`. A character is about half as wide as that size.
pub fn largest_font(text: &str, width: u32) -> u32 {
    2 * width / text.chars().count().max(1) as u32
}
