//! The window of a large sweep, without visiting its groups.
//!
//! Weigh each word by the number of layers for which it stays, and let w(l) be the weight of level l. A word stays for
//! far fewer layers than it takes w to change much, so the window at level l is close to the *envelope* of w: what is
//! left of it without its ripple from one level to the next.
//!
//! Tabulating w takes a cell for each value and level. But its Fourier coefficients need the values alone. With L
//! layers and z = exp(2πik / L), the k-th is
//!
//! W(k) = the sum over names of z^level × weight(value).
//!
//! The level of a name is a sum over its pieces, so the sums of z^level by value are counted like partitions, with a
//! factor z^T(i).level for each piece of term i. The envelope is the series cut short after a few harmonics:
//!
//! w(l) ≈ (W(0) + 2 × the sum over k of Re(W(k) exp(-2πikl / L))) / L.
//!
//! A stretched order has one ripple that matters. Its levels crowd round the multiples of p, the level of the first
//! high term, and a window that ends in such a crowd holds all of it: up to p layers' worth more. |W(L / p)| / W(0) is
//! 1 if all levels are multiples of p and 0 if they are spread evenly, so that share of the p layers is added.
//!
//! All this is an approximation and no bound. The tests hold it to the exact schedule.

use std::f64::consts::TAU;

use num_complex::Complex64;

use super::outline::{Outline, words_by_r};
use crate::game::Rules;
use crate::sweep::layout::{Grade, Shape};

/// The weight is a single hump, about a third as wide as all levels, and so few harmonics draw it.
const HARMONICS: usize = 12;
/// The levels at which the top of the hump is sought.
const SAMPLES: usize = 256;

/// By value: the words of a block, times the layers for which it stays.
fn weights(rules: &Rules, planes: usize, outline: &Outline) -> Vec<f64> {
    let n = outline.n;
    let mut weights = words_by_r(&Shape::new(rules, outline.order.block, n), n, planes);
    weights.reverse();
    let tenures = outline.order.tenures(rules);
    for (value, weight) in weights.iter_mut().enumerate() {
        let applying = tenures.iter().filter(|tenure| tenure.least_value <= value);
        *weight *= applying.map(|tenure| tenure.layers).sum::<f64>();
    }
    weights
}

/// W(k), for the `frequency` k / L.
fn coefficient(high_terms: &[Grade], weights: &[f64], frequency: f64) -> Complex64 {
    let mut by_value = vec![Complex64::default(); weights.len()];
    by_value[0].re = 1.0;
    for term in high_terms {
        let factor = Complex64::cis(TAU * (frequency * term.level as f64));
        for value in term.value as usize..by_value.len() {
            let with_one_less = by_value[value - term.value as usize];
            by_value[value] += with_one_less * factor;
        }
    }
    let mut sum = Complex64::default();
    for (&names, &weight) in by_value.iter().zip(weights) {
        sum += names * weight;
    }
    sum
}

/// The greatest w(l), in words.
fn top_of_envelope(high_terms: &[Grade], weights: &[f64], layers: usize) -> f64 {
    let mut envelope = [0.0; SAMPLES];
    // Harmonics beyond L / 2 repeat those below.
    for k in 0..=HARMONICS.min(layers / 2) {
        let coefficient = coefficient(high_terms, weights, k as f64 / layers as f64);
        let with_conjugate = if k == 0 { 1.0 } else { 2.0 };
        for (sample, height) in envelope.iter_mut().enumerate() {
            let wave = Complex64::cis(TAU * (-((k * sample) as f64) / SAMPLES as f64));
            *height += with_conjugate * (coefficient * wave).re / layers as f64;
        }
    }
    envelope.into_iter().fold(0.0, f64::max)
}

/// About the words of the window at its largest.
pub fn window_words(rules: &Rules, planes: usize, outline: &Outline) -> f64 {
    let high_terms = outline.order.high_terms(rules);
    let Some(first_term) = high_terms.first() else { return outline.words };
    let weights = weights(rules, planes, outline);

    let whole_weight = coefficient(&high_terms, &weights, 0.0).re;
    let ripple = coefficient(&high_terms, &weights, 1.0 / first_term.level as f64);
    let crowding = ripple.re.hypot(ripple.im) / whole_weight;
    // The weights already allow for the layers that are wholly empty.
    let crowded_layers = crowding * (first_term.level - outline.order.layer_spacing(rules)) as f64;
    let mean_stay = whole_weight / outline.words;
    top_of_envelope(&high_terms, &weights, outline.layers) * (1.0 + crowded_layers / mean_stay)
}
