//! Follows a page's drawing instructions, and notes where each glyph lands.

use std::collections::BTreeMap;
use std::rc::Rc;

use lopdf::content::Content;
use lopdf::{Dictionary, Document, Object, ObjectId, Stream, decode_text_string};

use super::font::{Font, array, get, number};
use super::limits::{MAX_STREAM_BYTES, TOO_COMPLEX, check_operands};
use super::matrix::Matrix;
use super::{DAMAGED, refusal};
use crate::{Limit, MAX_UNPACKED_BYTES, Refusal};

const MAX_GLYPHS_ON_A_PAGE: usize = 200_000;
const MAX_GLYPHS: usize = 10_000_000;
const MAX_FORM_DEPTH: usize = 12;
const MAX_SAVED_STATES: usize = 4096;
const MAX_CACHED_FONT_BYTES: usize = 8 << 20;
/// What loading a font or starting a stream is charged, so that endless small ones reach the limit too.
const FONT_COST: usize = 16 << 10;
const STREAM_COST: usize = 256;

/// Placed as it is read: `x` grows along the text and `y` down the lines, however the text is turned.
#[derive(Clone, Copy)]
pub struct Glyph {
    pub character: char,
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub size: f32,
    pub degrees: i16,
    pub bold: bool,
    pub italic: bool,
}

#[derive(Default)]
pub struct Page {
    pub glyphs: Vec<Glyph>,
    pub invisible_glyphs: usize,
    /// How much of the page pictures cover.
    pub picture_share: f32,
    /// Many on a page without text are letters that were turned into outlines.
    pub curves: usize,
    pub is_cut_short: bool,
}

#[derive(Clone)]
struct State {
    transform: Matrix,
    text: Matrix,
    line: Matrix,
    font: Option<Rc<Font>>,
    size: f32,
    character_spacing: f32,
    word_spacing: f32,
    stretch: f32,
    leading: f32,
    rise: f32,
    mode: u8,
}

impl State {
    const INITIAL: Self = State {
        transform: Matrix::IDENTITY,
        text: Matrix::IDENTITY,
        line: Matrix::IDENTITY,
        font: None,
        size: 1.0,
        character_spacing: 0.0,
        word_spacing: 0.0,
        stretch: 1.0,
        leading: 0.0,
        rise: 0.0,
        mode: 0,
    };

    fn start_line(&mut self, line: Matrix) {
        (self.line, self.text) = (line, line);
    }
}

pub struct Interpreter<'a> {
    document: &'a Document,
    /// By the address of their dictionaries, since a font need not have an id.
    fonts: BTreeMap<*const Dictionary, Rc<Font>>,
    cached: usize,
    unpacked: usize,
    glyphs: usize,
    page: Page,
    bounds: [f32; 4],
}

impl<'a> Interpreter<'a> {
    pub fn new(document: &'a Document) -> Self {
        Interpreter {
            document,
            fonts: BTreeMap::new(),
            cached: 0,
            unpacked: 0,
            glyphs: 0,
            page: Page::default(),
            bounds: [0.0; 4],
        }
    }

    pub fn page(&mut self, id: ObjectId) -> Result<Page, Refusal> {
        let document = self.document;
        let page = document.get_dictionary(id).map_err(|_| DAMAGED)?;
        let lineage = std::iter::successors(Some(page), |node| get(document, node, b"Parent")?.as_dict().ok()).take(32);
        let inherited = |key: &[u8]| lineage.clone().find_map(|node| get(document, node, key));
        let corners =
            inherited(b"CropBox").or(inherited(b"MediaBox")).and_then(|corners| self.numbers(corners.as_array().ok()?));
        let [a, b, c, d] = corners.unwrap_or([-1e4, -1e4, 1e4, 1e4]);
        self.bounds = [a.min(c), b.min(d), a.max(c), b.max(d)];
        let content = document.get_page_content_with_limit(id, MAX_STREAM_BYTES).map_err(refusal)?;
        let resources = inherited(b"Resources").and_then(|resources| resources.as_dict().ok());
        self.run(&content, resources, State::INITIAL, 0)?;
        for annotation in array(document, page, b"Annots") {
            if let Some((form, transform)) = self.typed_annotation(annotation) {
                self.form(form, resources, State { transform, ..State::INITIAL }, 1)?;
            }
        }
        Ok(std::mem::take(&mut self.page))
    }

    /// Text that was typed onto the page or into a form's field, and where it goes.
    fn typed_annotation(&self, annotation: &'a Object) -> Option<(&'a Stream, Matrix)> {
        let document = self.document;
        let annotation = document.dereference(annotation).ok()?.1.as_dict().ok()?;
        let flags = get(document, annotation, b"F").and_then(|flags| flags.as_i64().ok()).unwrap_or(0);
        let is_typed = matches!(get(document, annotation, b"Subtype")?.as_name().ok()?, b"FreeText" | b"Widget");
        let form = get(document, get(document, annotation, b"AP")?.as_dict().ok()?, b"N")?.as_stream().ok()?;
        let [x, y, _, _] = self.numbers(array(document, annotation, b"Rect"))?;
        let [left, bottom, _, _] = self.numbers(array(document, &form.dict, b"BBox"))?;
        let [.., shift_x, shift_y] = self.numbers(array(document, &form.dict, b"Matrix")).unwrap_or(Matrix::IDENTITY.0);
        (is_typed && flags & 0x22 == 0)
            .then(|| (form, Matrix::IDENTITY.moved(x - left - shift_x, y - bottom - shift_y)))
    }

    fn numbers<const N: usize>(&self, objects: &[Object]) -> Option<[f32; N]> {
        let mut numbers = [0.0; N];
        for (index, each) in numbers.iter_mut().enumerate() {
            *each = number(self.document, objects.get(index)?)?;
        }
        Some(numbers)
    }

    fn charge(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.unpacked += bytes;
        if self.unpacked > MAX_UNPACKED_BYTES { Err(Refusal::TooLarge(Limit::UnpackedBytes)) } else { Ok(()) }
    }

    fn run(
        &mut self,
        content: &[u8],
        resources: Option<&'a Dictionary>,
        mut state: State,
        depth: usize,
    ) -> Result<(), Refusal> {
        self.charge(content.len() + STREAM_COST)?;
        check_operands(content)?;
        let document = self.document;
        let resource = |kind: &[u8], name: Option<&Object>| {
            get(document, get(document, resources?, kind)?.as_dict().ok()?, name?.as_name().ok()?)
        };
        let (mut saved, mut marked) = (Vec::new(), Vec::new());
        for operation in Content::decode_iter(content) {
            let Ok(operation) = operation else {
                self.page.is_cut_short = true;
                break;
            };
            let operands = operation.operands.as_slice();
            let operand =
                |index: usize| operands.get(index).and_then(|operand| number(document, operand)).unwrap_or(0.0);
            match operation.operator.as_str() {
                _ if saved.len() + marked.len() > MAX_SAVED_STATES => return Err(TOO_COMPLEX),
                "q" => saved.push(state.clone()),
                "Q" => state = saved.pop().unwrap_or(state),
                "cm" => state.transform = self.numbers(operands).map_or(Matrix::IDENTITY, Matrix).then(state.transform),
                "BT" => state.start_line(Matrix::IDENTITY),
                "Tm" => state.start_line(self.numbers(operands).map_or(Matrix::IDENTITY, Matrix)),
                "Td" => state.start_line(state.line.moved(operand(0), operand(1))),
                "TD" => {
                    state.leading = -operand(1);
                    state.start_line(state.line.moved(operand(0), operand(1)));
                }
                "Tc" => state.character_spacing = operand(0),
                "Tw" => state.word_spacing = operand(0),
                "Tz" => state.stretch = operand(0) / 100.0,
                "TL" => state.leading = operand(0),
                "Ts" => state.rise = operand(0),
                "Tr" => state.mode = operand(0) as u8,
                "Tf" => (state.font, state.size) = (self.font(resource(b"Font", operands.first()))?, operand(1)),
                "Tj" => self.show(operands, &mut state)?,
                "TJ" => self.show(
                    operands.first().and_then(|items| items.as_array().ok()).map_or(&[], Vec::as_slice),
                    &mut state,
                )?,
                "T*" | "'" | "\"" => {
                    if operands.len() == 3 {
                        (state.word_spacing, state.character_spacing) = (operand(0), operand(1));
                    }
                    state.start_line(state.line.moved(0.0, -state.leading));
                    self.show(&operands[operands.len().saturating_sub(1)..], &mut state)?;
                }
                "BMC" | "BDC" => {
                    let actual =
                        operands.get(1).and_then(|properties| properties.as_dict().ok()?.get(b"ActualText").ok());
                    marked.push(actual.and_then(|text| Some((self.page.glyphs.len(), decode_text_string(text).ok()?))));
                }
                "EMC" => marked.pop().flatten().into_iter().for_each(|(first, text)| self.respell(first, &text)),
                "c" => self.page.curves += 1,
                "BI" => self.picture(&state),
                "Do" => match resource(b"XObject", operands.first()).and_then(|object| object.as_stream().ok()) {
                    Some(form) if form.dict.has(b"BBox") => self.form(form, resources, state.clone(), depth + 1)?,
                    _ => self.picture(&state),
                },
                _ => {}
            }
        }
        Ok(())
    }

    fn picture(&mut self, state: &State) {
        let [left, bottom, right, top] = self.bounds;
        self.page.picture_share += state.transform.area() / ((right - left) * (top - bottom));
    }

    fn form(
        &mut self,
        form: &'a Stream,
        outer: Option<&'a Dictionary>,
        mut state: State,
        depth: usize,
    ) -> Result<(), Refusal> {
        if depth > MAX_FORM_DEPTH {
            return Err(TOO_COMPLEX);
        }
        let matrix = self.numbers(array(self.document, &form.dict, b"Matrix")).map_or(Matrix::IDENTITY, Matrix);
        state.transform = matrix.then(state.transform);
        let resources = get(self.document, &form.dict, b"Resources").and_then(|resources| resources.as_dict().ok());
        match form.get_plain_content_with_limit(MAX_STREAM_BYTES / depth).map_err(refusal) {
            Ok(content) => self.run(&content, resources.or(outer), state, depth),
            Err(refusal @ Refusal::TooLarge(_)) => Err(refusal),
            Err(_) => {
                self.page.is_cut_short = true;
                self.charge(form.content.len() + STREAM_COST)
            }
        }
    }

    fn font(&mut self, object: Option<&'a Object>) -> Result<Option<Rc<Font>>, Refusal> {
        let Some(dictionary) = object.and_then(|object| object.as_dict().ok()) else { return Ok(None) };
        let key = std::ptr::from_ref(dictionary);
        if !self.fonts.contains_key(&key) {
            let font = Font::new(self.document, dictionary)?;
            let cost = FONT_COST + font.map_bytes;
            self.charge(cost)?;
            self.cached += cost;
            if self.cached > MAX_CACHED_FONT_BYTES {
                self.fonts.clear();
                self.cached = cost;
            }
            self.fonts.insert(key, Rc::new(font));
        }
        Ok(self.fonts.get(&key).cloned())
    }

    /// Takes strings, and between them the distances to move back.
    fn show(&mut self, items: &[Object], state: &mut State) -> Result<(), Refusal> {
        let Some(font) = state.font.clone() else {
            self.page.is_cut_short |= !items.is_empty();
            return Ok(());
        };
        for item in items {
            let Ok(codes) = item.as_str() else {
                let back = item.as_float().unwrap_or(0.0) / 1000.0;
                state.text = state.text.moved(-back * state.size * state.stretch, 0.0);
                continue;
            };
            for code in codes.chunks(font.code_bytes) {
                let (text, width) = font.glyph(code);
                self.place(&text, width, &font, state);
                self.glyphs += 1;
                if self.page.glyphs.len() > MAX_GLYPHS_ON_A_PAGE || self.glyphs > MAX_GLYPHS {
                    return Err(TOO_COMPLEX);
                }
                let spacing = state.character_spacing + if code == b" " { state.word_spacing } else { 0.0 };
                state.text = state.text.moved((width * state.size + spacing) * state.stretch, 0.0);
            }
        }
        Ok(())
    }

    fn place(&mut self, text: &str, width: f32, font: &Font, state: &State) {
        let scaled = Matrix([state.size * state.stretch, 0.0, 0.0, state.size, 0.0, state.rise]);
        let matrix = scaled.then(state.text).then(state.transform);
        let [a, b, _, _, x, y] = matrix.0;
        let [left, bottom, right, top] = self.bounds;
        let (length, size) = (a.hypot(b), matrix.area() / a.hypot(b));
        let is_on_page = (left - size..=right).contains(&x) && (bottom - size..=top).contains(&y);
        if !is_on_page || !size.is_normal() || !(width * length).is_finite() {
            return;
        }
        let degrees = (b.atan2(a).to_degrees() / 5.0).round().rem_euclid(72.0) * 5.0;
        let (sin, cos) = degrees.to_radians().sin_cos();
        let glyph = Glyph {
            character: ' ',
            x: x * cos + y * sin,
            y: x * sin - y * cos,
            width: (width * length).abs(),
            size,
            degrees: degrees as i16,
            bold: font.bold || state.mode == 2,
            italic: font.italic,
        };
        self.page.invisible_glyphs += usize::from(state.mode == 3);
        self.spell(glyph, text);
    }

    /// Shares a glyph's width among the letters that it stands for.
    fn spell(&mut self, glyph: Glyph, text: &str) {
        let text = match text {
            // A soft hyphen that is drawn is a hyphen.
            "\u{AD}" => "-",
            "ﬀ" => "ff",
            "ﬁ" => "fi",
            "ﬂ" => "fl",
            "ﬃ" => "ffi",
            "ﬄ" => "ffl",
            _ => text,
        };
        let width = glyph.width / text.chars().count() as f32;
        let letters = text.chars().take(256).enumerate();
        self.page.glyphs.extend(letters.map(|(index, character)| Glyph {
            character,
            x: glyph.x + width * index as f32,
            width,
            ..glyph
        }));
    }

    /// Puts what the author says that some glyphs mean, such as a ligature or a styled digit, in their place.
    fn respell(&mut self, first: usize, text: &str) {
        let Some(drawn @ [start, ..]) = self.page.glyphs.get(first..) else { return };
        let (start, end) = (*start, drawn[drawn.len() - 1]);
        if (end.y - start.y).abs() < start.size / 2.0 && end.x >= start.x && text.len() <= 256 {
            self.page.glyphs.truncate(first);
            self.spell(Glyph { width: end.x + end.width - start.x, ..start }, text);
        }
    }
}
