// Spends four fifths of its time in solver::hot, and the rest in the standard library.
use std::collections::BTreeSet;
use std::fmt;
use std::time::{Duration, Instant};

mod solver {
    #[inline(never)]
    pub fn hot(until: std::time::Instant) -> u64 {
        let mut state = 1u64;
        while std::time::Instant::now() < until {
            for i in 0..100_000 {
                state = state.wrapping_mul(6364136223846793005) ^ (state >> 13) ^ i;
            }
        }
        state
    }
}

struct Tag<T>(T);

impl<T: fmt::Display> fmt::Display for Tag<T> {
    #[inline(never)]
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "<{:>40}>", self.0)
    }
}

#[inline(never)]
fn via_library(until: Instant) -> u64 {
    let mut count = 0;
    while Instant::now() < until {
        let tags: BTreeSet<_> = (0..100).map(|i| Tag(i).to_string()).collect();
        count += tags.len() as u64;
    }
    count
}

fn main() {
    let after = |milliseconds| Instant::now() + Duration::from_millis(milliseconds);
    let mut sum = 0;
    for _ in 0..4 {
        sum ^= solver::hot(after(160)) ^ via_library(after(40));
    }
    println!("{}", sum);
}
