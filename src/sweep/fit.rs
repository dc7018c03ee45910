//! Which games the sweep can solve.

use super::kernel::vector::MOST_INNER_STEPS;
use crate::game::Rules;

/// What keeps the sweep from solving `rules`, if anything does.
pub fn obstacle(rules: &Rules) -> Option<String> {
    if rules.accelerated {
        return Some("accelerated play".into());
    }
    if let Some(doubt) = rules.doubt {
        return Some(format!("a game that may not reach every partition of n or may have several ends ({doubt})"));
    }
    let makers_of_s3 = rules.moves.iter().filter(|played| played.top_term() == 2).count();
    (makers_of_s3 > MOST_INNER_STEPS).then(|| format!("a game in which more than {MOST_INNER_STEPS} moves make S3"))
}
