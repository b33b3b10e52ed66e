//! A small assembler for the classic BPF that seccomp filters are written in.
//!
//! The `seccompiler` crate gives a filter one action for all its rules. Ours needs several, and
//! a listener, so it is put together from these pieces.

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W,
    sock_filter,
};

pub type Instructions = Vec<sock_filter>;

/// A 32-bit word of the kernel's `seccomp_data`.
#[derive(Clone, Copy)]
pub enum CallField {
    Number,
    Architecture,
    /// The low half of an argument, which is all that the kernel reads of an `int`.
    Argument(u32),
    HighHalf(u32),
}

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

/// A jump's offsets have one byte each. One that wrapped round would silently open the sandbox.
fn jump(test: u32, k: u32, if_true: usize, if_false: usize) -> sock_filter {
    let offset = |length| u8::try_from(length).expect("a BPF jump spans at most 255 instructions");
    sock_filter {
        jt: offset(if_true),
        jf: offset(if_false),
        ..statement(BPF_JMP | test | BPF_K, k)
    }
}

pub fn load(field: CallField) -> Instructions {
    let offset = match field {
        CallField::Number => 0,
        CallField::Architecture => 4,
        CallField::Argument(index) => 16 + 8 * index,
        CallField::HighHalf(index) => 20 + 8 * index,
    };
    vec![statement(BPF_LD | BPF_W | BPF_ABS, offset)]
}

/// Ends the filter with one of the `SECCOMP_RET_` actions.
pub fn answer(action: u32) -> Instructions {
    vec![statement(BPF_RET | BPF_K, action)]
}

/// Runs `body` if the loaded word is one of `values`, and skips it otherwise.
pub fn if_one_of(values: &[u32], body: Instructions) -> Instructions {
    let Some(last) = values.len().checked_sub(1) else { return Vec::new() };
    let test = |(at, &value): (usize, &u32)| {
        jump(BPF_JEQ, value, last - at, if at == last { body.len() } else { 0 })
    };
    [values.iter().enumerate().map(test).collect(), body.clone()].concat()
}

/// Runs `body` unless the loaded word is `value`.
pub fn unless_equal(value: u32, body: Instructions) -> Instructions {
    [vec![jump(BPF_JEQ, value, body.len(), 0)], body].concat()
}

/// Runs `body` if the loaded word is greater than `value`.
pub fn if_above(value: u32, body: Instructions) -> Instructions {
    [vec![jump(BPF_JGT, value, 0, body.len())], body].concat()
}

/// Chooses by whether an argument, under `mask`, is one of `values`. Both branches must answer.
pub fn by_argument(
    index: u32,
    mask: u32,
    values: &[u32],
    then: Instructions,
    otherwise: Instructions,
) -> Instructions {
    let masked = vec![statement(BPF_ALU | BPF_AND | BPF_K, mask)];
    [load(CallField::Argument(index)), masked, if_one_of(values, then), otherwise].concat()
}

/// Runs a filter on one system call as the kernel would, and gives its action.
#[cfg(test)]
pub fn interpret(code: &[sock_filter], architecture: u32, number: u32, arguments: [u64; 6]) -> u32 {
    let halves = arguments.into_iter().flat_map(|value| [value as u32, (value >> 32) as u32]);
    let data: Vec<u32> = [number, architecture, 0, 0].into_iter().chain(halves).collect();
    let (mut word, mut at) = (0, 0);
    loop {
        let sock_filter { code, jt, jf, k } = code[at];
        let branch = |taken| usize::from(if taken { jt } else { jf });
        at += 1;
        match u32::from(code) {
            code if code == BPF_LD | BPF_W | BPF_ABS => word = data[k as usize / 4],
            code if code == BPF_ALU | BPF_AND | BPF_K => word &= k,
            code if code == BPF_JMP | BPF_JEQ | BPF_K => at += branch(word == k),
            code if code == BPF_JMP | BPF_JGT | BPF_K => at += branch(word > k),
            code if code == BPF_RET | BPF_K => return k,
            code => panic!("unknown instruction {code:#x}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives 1 where `rule` runs its body on a call's number, and 0 where it does not.
    fn outcomes(rule: impl Fn(Instructions) -> Instructions, numbers: &[u32]) -> Vec<u32> {
        let code = [load(CallField::Number), rule(answer(1)), answer(0)].concat();
        numbers.iter().map(|&number| interpret(&code, 0, number, [0; 6])).collect()
    }

    #[test]
    fn a_test_runs_its_body_or_skips_it() {
        assert_eq!(outcomes(|body| if_one_of(&[3, 5, 7], body), &[3, 4, 5, 7, 8]), [1, 0, 1, 1, 0]);
        assert_eq!(outcomes(|body| if_one_of(&[], body), &[0]), [0]);
        assert_eq!(outcomes(|body| unless_equal(3, body), &[2, 3]), [1, 0]);
        assert_eq!(outcomes(|body| if_above(3, body), &[3, 4]), [0, 1]);
    }

    #[test]
    fn an_argument_is_masked_and_its_high_half_ignored() {
        let code = by_argument(2, 0xf0, &[0x10], answer(1), answer(0));
        let outcome = |value| interpret(&code, 0, 0, [0x10, 0x10, value, 0x10, 0x10, 0x10]);
        assert_eq!([0x10, 0x1f, 0x20, 0x7_0000_0010, 0x10 << 32].map(outcome), [1, 1, 0, 1, 0]);
    }

    #[test]
    fn the_longest_jump_lands_on_its_target() {
        let values: Vec<u32> = (1..=256).collect();
        assert_eq!(outcomes(|body| if_one_of(&values, body), &[0, 1, 256, 257]), [0, 1, 1, 0]);
    }

    #[test]
    #[should_panic(expected = "at most 255")]
    fn a_longer_jump_is_not_assembled() {
        if_one_of(&(0..257).collect::<Vec<_>>(), answer(1));
    }
}
