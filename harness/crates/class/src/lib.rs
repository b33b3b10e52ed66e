//! A class of students: their hand-ins, their marks, and how alike their programs are.

pub mod grade;
pub mod hand_ins;
pub mod similar;
