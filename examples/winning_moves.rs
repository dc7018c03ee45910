//! Saves a solved game, then asks the table for the winning moves from one position.

use zeckon::{Game, Options, Request, Solver, Table};

fn main() -> zeckon::Result<()> {
    let mut request = Request::new(Game::fibonacci(), 50)?;
    let path = std::env::temp_dir().join(format!("zeckon-example-{}.zkt", std::process::id()));
    request.save = Some(path.clone());
    Solver::new(Options::default())?.solve(&request)?;

    let table = Table::open(&path)?;
    let position = table.game().position("1^48 2")?;
    println!("at {position} the mover wins: {}", table.mover_wins(&position, 2)?);
    for choice in table.analyze(&position, 2)?.options.iter().filter(|choice| choice.winning) {
        println!("{} wins, and leaves {}", choice.name, choice.position);
    }
    drop(table);
    std::fs::remove_file(&path).expect("the file was just written");
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
