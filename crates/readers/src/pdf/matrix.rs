//! The affine transforms of PDF, in its own order of six numbers.

#[derive(Clone, Copy)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Matrix = Matrix([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    pub fn then(self, Matrix([g, h, i, j, k, l]): Matrix) -> Matrix {
        let [a, b, c, d, e, f] = self.0;
        Matrix([a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + l])
    }

    pub fn moved(self, x: f32, y: f32) -> Matrix {
        Matrix([1.0, 0.0, 0.0, 1.0, x, y]).then(self)
    }

    pub fn area(self) -> f32 {
        (self.0[0] * self.0[3] - self.0[1] * self.0[2]).abs()
    }
}
