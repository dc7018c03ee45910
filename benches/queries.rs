//! A million look-ups in a table, as `benches/python.py` makes them. It prints the seconds of each way, as JSON.

use std::time::Instant;

use zeckon::{Game, Options, Request, Result, Solver};

const N: u64 = 200;
const QUERIES: usize = 1_000_000;
/// A prime, by which the queries stride through the positions.
const STRIDE: usize = 2_654_435_761;
const REPEATS: usize = 5;

/// `count_wins` must find so many `wins`.
fn median_seconds(wins: usize, count_wins: impl Fn() -> Result<usize>) -> Result<f64> {
    let mut seconds = Vec::new();
    for _ in 0..REPEATS {
        let began = Instant::now();
        assert_eq!(count_wins()?, wins);
        seconds.push(began.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[REPEATS / 2])
}

fn main() -> Result<()> {
    let solver = Solver::new(Options::default())?;
    let table = solver.table(&Request::new(Game::fibonacci(), N)?)?;
    let mut all = Vec::new();
    solver.visit_positions(&table, 1, |entry| {
        all.push((entry.counts().to_vec(), entry.position(), entry.mover_wins()));
        Ok(())
    })?;

    let mut rows = Vec::new();
    let mut positions = Vec::new();
    let mut wins = 0;
    for query in 0..QUERIES {
        let (counts, position, mover_wins) = &all[query * STRIDE % all.len()];
        rows.extend(counts);
        positions.push(position.clone());
        wins += usize::from(*mover_wins);
    }

    let one_by_one =
        median_seconds(wins, || positions.iter().map(|position| table.mover_wins(position, 1).map(usize::from)).sum())?;
    let all_at_once =
        median_seconds(wins, || Ok(solver.mover_wins_each(&table, &rows, 1)?.into_iter().map(usize::from).sum()))?;
    println!("{}", serde_json::json!({ "wins": wins, "one_by_one": one_by_one, "all_at_once": all_at_once }));
    Ok(())
}
