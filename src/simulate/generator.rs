//! The randomness of a game.
//!
//! Its words come from xoshiro128++, by Blackman and Vigna, whose state is seeded by SplitMix64 as they advise. Each
//! kernel has the generator's step in its own language.
//!
//! A word x becomes a pick below a total T by Lemire's method. Write x T = 2^32 h + l with l < 2^32. The pick is h, and
//! the draw is rejected if l < 2^32 mod T. For one h, the values l that remain make a range whose length is a multiple
//! of T, namely T floor(2^32 / T), and x T takes every Tth value in it. So each pick comes from floor(2^32 / T) words,
//! and all are equally likely. Since 2^32 mod T < T, the division is needed only in the rare case that l < T.

/// The words in the state of xoshiro128++.
pub const GENERATOR_WORDS: usize = 4;

/// The pick of a rejected draw. It is below no total.
pub const NO_PICK: u32 = u32::MAX;

/// Output number `index`, from 1, of SplitMix64 when it starts from `state`.
fn split_mix(state: u64, index: u64) -> u64 {
    const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;
    let z = state.wrapping_add(index.wrapping_mul(GOLDEN_GAMMA));
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The state that the generator of the game numbered `game` starts from. The games of one `seed` take two outputs each,
/// in turn, from one stream of SplitMix64. Its outputs are distinct, so no state is all zeros and no two are equal.
pub fn first_state(seed: u64, game: u64) -> [u32; GENERATOR_WORDS] {
    // The seed is mixed too, lest the streams of two seeds be the same but for a small shift.
    let stream = split_mix(seed, 1);
    let first = split_mix(stream, 2 * game + 1);
    let second = split_mix(stream, 2 * game + 2);
    [first as u32, (first >> 32) as u32, second as u32, (second >> 32) as u32]
}

/// The generator of one game, a word at a time.
pub struct ScalarGenerator([u32; GENERATOR_WORDS]);

impl ScalarGenerator {
    pub fn new(seed: u64, game: u64) -> Self {
        Self(first_state(seed, game))
    }

    pub fn draw(&mut self) -> u32 {
        let s = &mut self.0;
        let word = s[0].wrapping_add(s[3]).rotate_left(7).wrapping_add(s[0]);
        let shifted = s[1] << 9;
        s[2] ^= s[0];
        s[3] ^= s[1];
        s[1] ^= s[2];
        s[0] ^= s[3];
        s[2] ^= shifted;
        s[3] = s[3].rotate_left(11);
        word
    }

    /// A uniform pick below `total`, which is not 0.
    pub fn pick(&mut self, total: u32) -> u32 {
        loop {
            let product = u64::from(self.draw()) * u64::from(total);
            if product as u32 >= total.wrapping_neg() % total {
                return (product >> u32::BITS) as u32;
            }
        }
    }
}
