//! The keywords that mean the same in every call, and the library's requests that they make.

use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString};
use zeckon::{Counted, Game, Progression, Request, Seating, Series, Totals, Variant};

use crate::errors::{Raising, refusal};
use crate::keywords::{Given, Keywords, labelled_texts, text, texts_in_order, wrong};
use crate::strategy::Position;

/// What a call asks about: a request for each n and each seating.
pub struct AskedSeries {
    /// The request of this series is that of the largest n.
    pub series: Series,
    /// Whether the answer is one result, and not a list.
    pub is_one: bool,
}

/// Whether a call takes more than one seating.
#[derive(Clone, Copy, PartialEq)]
pub enum Seatings {
    One,
    Any,
}

/// The notation for a text, an n, a list of counts, or counts that are labelled by their terms.
fn position_text(keyword: &str, value: Bound<PyAny>, game: &Game) -> PyResult<String> {
    if value.is_instance_of::<PyString>() || value.try_iter().is_err() {
        return text(keyword, &value);
    }
    // There a list might be taken for the pieces in their order.
    if game.variant() == Variant::Ordered {
        return wrong(keyword, &value, "text such as '1 2 1', which the ordered game needs");
    }
    let Some(pieces) = labelled_texts(keyword, &value)? else {
        return Ok(format!("counts:{}", texts_in_order(keyword, value)?.join(",")));
    };
    // pandas labels a plain row 0, 1, 2 and so on, and 0 is no term.
    let is_plain_row = pieces.iter().enumerate().all(|(place, (label, _))| *label == place.to_string());
    if is_plain_row && value.cast::<PyMapping>().is_err() {
        let counts: Vec<String> = pieces.into_iter().map(|(_, count)| count).collect();
        return Ok(format!("counts:{}", counts.join(",")));
    }
    let powers: Vec<String> = pieces.iter().map(|(term, count)| format!("{term}^{count}")).collect();
    Ok(powers.join(" "))
}

impl Keywords<'_> {
    /// Reads `game`, `recurrence`, `rules`, `variant` and `misere`.
    pub fn game(&self) -> PyResult<Game> {
        let game = match (self.parsed("game")?, self.joined("recurrence")?, self.path("rules")?) {
            (game, None, None) => game.unwrap_or_else(Game::fibonacci),
            (None, Some(coefficients), None) => format!("recurrence:{coefficients}").parse().or_blame("recurrence")?,
            (None, None, Some(path)) => Game::from_rule_file(path).or_blame("rules")?,
            _ => return refusal("game", "give only one of `game`, `recurrence` and `rules`"),
        };
        let variant: Option<Variant> = self.parsed("variant")?;
        Ok(game.with_variant(variant.unwrap_or_default()).with_misere(self.flag("misere")?))
    }

    /// Reads `teams` and `players`.
    pub fn seatings(&self, taken: Seatings) -> PyResult<Given<Seating>> {
        let (keyword, texts, parse): (_, _, fn(&str) -> _) = match (self.texts("teams")?, self.texts("players")?) {
            (None, None) => return Ok(Given::One(Seating::default())),
            (Some(teams), None) => ("teams", teams, Seating::parse_teams),
            (None, Some(players)) => ("players", players, Seating::parse_players),
            (Some(_), Some(_)) => return refusal("players", "give only one of `teams` and `players`"),
        };
        let is_one_text = texts.is_one();
        let mut seatings = parse(&texts.into_vec().join(",")).or_blame(keyword)?;
        if seatings.len() == 1 && (is_one_text || taken == Seatings::One) {
            return Ok(Given::One(seatings.remove(0)));
        }
        if taken == Seatings::One {
            return refusal(keyword, "only solve and threshold take several seatings");
        }
        Ok(Given::Several(seatings))
    }

    pub fn seating(&self) -> PyResult<Seating> {
        Ok(self.seatings(Seatings::One)?.into_vec().remove(0))
    }

    /// Reads `to_move`, which must be a seat of each of `seatings`.
    pub fn to_move(&self, seatings: &[Seating]) -> PyResult<Option<usize>> {
        let fewest_seats = seatings.iter().map(|seating| seating.seats().len()).min().expect("there is a seating");
        Ok(self.whole("to_move", 1..=fewest_seats as u64)?.map(|seat| seat as usize))
    }

    /// The request that starts at the position of `keyword`, if that is given. It also reads `to_move`, which is by
    /// default the position's own if a strategy was shown it.
    pub fn request_from(&self, keyword: &str, game: &Game, seatings: &[Seating]) -> PyResult<Option<Request>> {
        let Some(value) = self.object(keyword)? else { return Ok(None) };
        let (written, own_seat) = match value.cast::<Position>() {
            Ok(position) => (position.get().to_string(), position.get().to_move),
            Err(_) => (position_text(keyword, value, game)?, 1),
        };
        let mut request = Request::from_position(game.clone(), game.position(&written).or_blame(keyword)?);
        request.seating = seatings[0].clone();
        request.to_move = self.to_move(seatings)?.unwrap_or(own_seat);
        if let Some(seating) = seatings.iter().find(|seating| seating.seats().len() < request.to_move) {
            return refusal(keyword, format!("seat {own_seat} is to move there, and {seating} has no such seat"));
        }
        Ok(Some(request))
    }

    /// Reads the game, the seatings, `n` or `start`, and `to_move`.
    pub fn asked(&self, taken: Seatings) -> PyResult<AskedSeries> {
        let game = self.game()?;
        let seatings = self.seatings(taken)?;
        let mut is_one = seatings.is_one();
        let seatings = seatings.into_vec();
        let mut series = match (self.wholes("n", 1..=Game::MAX_TOTAL)?, self.request_from("start", &game, &seatings)?) {
            (None, Some(request)) => Series::new(request, None),
            (Some(totals), None) => {
                is_one &= totals.is_one();
                let progressions = totals.into_vec().into_iter().map(Progression::one).collect::<zeckon::Result<_>>();
                let totals = progressions.and_then(Totals::new).or_blame("n")?;
                let mut request = Request::new(game, totals.largest()).or_blame("n")?;
                request.seating = seatings[0].clone();
                request.to_move = self.to_move(&seatings)?.unwrap_or(1);
                Series::new(request, Some(totals))
            }
            _ => return refusal("n", "give either `n`, such as 100, or `start`, such as '1^3 2 5^2'"),
        };
        series.seatings = seatings;
        Ok(AskedSeries { series, is_one })
    }

    /// The same, for a call that takes one n.
    pub fn request(&self) -> PyResult<Request> {
        let AskedSeries { series, is_one } = self.asked(Seatings::One)?;
        if !is_one {
            return refusal("n", "this call takes one, and no list");
        }
        Ok(series.request)
    }

    /// Reads `engine` into `request`.
    pub fn set_engine(&self, request: &mut Request) -> PyResult<()> {
        request.engine = self.parsed("engine")?.unwrap_or_default();
        Ok(())
    }

    /// Reads `checkpoint` and `checkpoint_every` into `series`.
    pub fn set_checkpoint(&self, series: &mut Series) -> PyResult<()> {
        series.checkpoint = self.path("checkpoint")?;
        series.checkpoint_every = self.duration("checkpoint_every")?;
        if series.checkpoint.is_none() && series.checkpoint_every.is_some() {
            return refusal("checkpoint_every", "it is the time between saves; also give `checkpoint`");
        }
        Ok(())
    }

    /// Reads `count` into `request`.
    pub fn set_count(&self, request: &mut Request) -> PyResult<()> {
        if let Some(text) = self.text("count")? {
            request.counted = Counted::parse(&text, &request.game).or_blame("count")?;
        }
        Ok(())
    }
}
