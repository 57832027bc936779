//! Excel workbooks, as their owner sees them. The records are read here because the libraries for them give
//! neither hidden rows and columns nor, for `.xls`, number formats, and build a sheet as a dense rectangle.

mod biff;
mod numbers;
mod sheet;
mod strings;
pub mod xls;
pub mod xlsx;
