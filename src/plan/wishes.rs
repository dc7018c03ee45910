//! What a request asks for, besides its game.

use super::engine::Engine;
use crate::game::Counted;

/// By default, only who wins, by any engine.
#[derive(Clone, Default)]
pub struct Wishes {
    pub engine: Engine,
    pub counted: Counted,
    pub stats: bool,
    pub table: bool,
    pub double_check: bool,
}
