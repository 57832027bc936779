//! Wraps raw AAC and AMR, which WhatsApp delivers and OpenAI-style servers refuse, in an MP4 file. No sample changes.

const AAC_RATES: [u32; 13] = [96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350];
/// A frame's bytes by its type. Zero marks a type that is not defined.
const AMR_FRAMES: [usize; 16] = [13, 14, 16, 18, 20, 21, 27, 32, 6, 0, 0, 0, 0, 0, 0, 1];
const AMR_WIDE_FRAMES: [usize; 16] = [18, 24, 33, 37, 41, 47, 51, 59, 61, 6, 0, 0, 0, 0, 1, 1];
const UNITY: u32 = 0x1_0000;
const MATRIX: [u32; 9] = [UNITY, 0, 0, 0, UNITY, 0, 0, 0, 0x4000_0000];

struct Track {
    /// The box that names the codec, and the one inside it that configures it.
    codec: (&'static [u8; 4], Vec<u8>),
    rate: u32,
    channels: u32,
    samples_per_frame: u32,
    frames: Frames,
}

#[derive(Default)]
struct Frames {
    sizes: Vec<u32>,
    data: Vec<u8>,
}

impl Frames {
    fn push(&mut self, frame: &[u8]) {
        if self.sizes.len() <= MOST_FRAMES {
            self.sizes.push(frame.len() as u32);
            self.data.extend_from_slice(frame);
        }
    }
}

/// Over an hour of AMR. Frames of one byte would otherwise make an index four times the file's size.
const MOST_FRAMES: usize = 200_000;

/// `None` unless the bytes are raw AAC or AMR. A frame that is cut short ends the recording.
pub(crate) fn as_mp4(bytes: &[u8]) -> Option<Vec<u8>> {
    let track = amr(bytes).or_else(|| aac(without_id3(bytes)))?;
    (1..=MOST_FRAMES).contains(&track.frames.sizes.len()).then(|| write(&track))
}

pub(crate) fn is_mp4(bytes: &[u8]) -> bool {
    bytes.get(4..8) == Some(b"ftyp")
}

fn without_id3(bytes: &[u8]) -> &[u8] {
    let Some(([b'I', b'D', b'3', _, _, _, size @ ..], rest)) = bytes.split_first_chunk::<10>() else { return bytes };
    rest.get(size.iter().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f))..).unwrap_or_default()
}

fn amr(bytes: &[u8]) -> Option<Track> {
    let narrow = bytes.strip_prefix(b"#!AMR\n").map(|rest| (rest, AMR_FRAMES, b"samr", 8000));
    let (mut rest, sizes, name, rate) =
        narrow.or_else(|| Some((bytes.strip_prefix(b"#!AMR-WB\n")?, AMR_WIDE_FRAMES, b"sawb", 16000)))?;
    let mut frames = Frames::default();
    while let Some(size @ 1..) = rest.first().map(|header| sizes[usize::from(header >> 3 & 15)])
        && let Some((frame, after)) = rest.split_at_checked(size)
    {
        frames.push(frame);
        rest = after;
    }
    // A vendor, a version, every mode allowed, no rule for changing it, and one frame to a sample.
    let codec = (name, mp4_box(b"damr", &[b"RCDO\0\x81\xff\0\x01"]));
    Some(Track { codec, rate, channels: 1, samples_per_frame: rate / 50, frames })
}

/// Frames with ADTS headers.
fn aac(mut rest: &[u8]) -> Option<Track> {
    let first: [u8; 7] = *rest.first_chunk()?;
    let (object, rate_index, channels) = ((first[2] >> 6) + 1, first[2] >> 2 & 15, (first[2] & 1) << 2 | first[3] >> 6);
    let mut frames = Frames::default();
    while let Some(header @ [0xff, 0xf0 | 0xf1 | 0xf8 | 0xf9, ..]) = rest.first_chunk::<7>() {
        let size = usize::from(header[3] & 3) << 11 | usize::from(header[4]) << 3 | usize::from(header[5] >> 5);
        let header_size = if header[1] & 1 == 0 { 9 } else { 7 };
        let Some((frame, after)) = rest.get(header_size..size).zip(rest.get(size..)) else { break };
        frames.push(frame);
        rest = after;
    }
    // The stream's descriptor, which holds the decoder's (AAC audio, no stated rates) with its two bytes of set-up.
    let set_up = [object << 3 | rate_index >> 1, rate_index << 7 | channels << 3];
    let esds =
        mp4_box(b"esds", &[&[0; 4], &[3, 25, 0, 1, 0, 4, 17, 0x40, 0x15], &[0; 11], &[5, 2], &set_up, &[6, 1, 2]]);
    let rate = *AAC_RATES.get(usize::from(rate_index))?;
    Some(Track { codec: (b"mp4a", esds), rate, channels: channels.into(), samples_per_frame: 1024, frames })
}

fn write(track: &Track) -> Vec<u8> {
    let file_type = mp4_box(b"ftyp", &[b"M4A \0\0\0\0M4A isommp42"]);
    // The index comes first, for servers that read the file as a stream.
    let data_offset = file_type.len() + index(track, 0).len() + 8;
    let data_header = words(&[track.frames.data.len() as u32 + 8]);
    [&file_type[..], &index(track, data_offset as u32), &data_header, b"mdat", &track.frames.data].concat()
}

fn index(Track { codec: (codec, set_up), rate, channels, samples_per_frame, frames }: &Track, offset: u32) -> Vec<u8> {
    let count = frames.sizes.len() as u32;
    let duration = count.saturating_mul(*samples_per_frame);
    let numbers = |name, numbers: &[&[u32]]| mp4_box(name, &[&words(&numbers.concat())]);
    let entry = mp4_box(codec, &[&words(&[0, 1, 0, 0, channels << 16 | 16, 0, rate << 16]), set_up]);
    let samples = [
        mp4_box(b"stsd", &[&words(&[0, 1]), &entry]),
        numbers(b"stts", &[&[0, 1, count, *samples_per_frame]]),
        numbers(b"stsc", &[&[0, 1, 1, count, 1]]),
        numbers(b"stsz", &[&[0, 0, count], &frames.sizes]),
        numbers(b"stco", &[&[0, 1, offset]]),
    ];
    let in_this_file = mp4_box(b"dinf", &[&mp4_box(b"dref", &[&words(&[0, 1]), &numbers(b"url ", &[&[1]])])]);
    let media = [
        // The last number is the language: undetermined.
        numbers(b"mdhd", &[&[0, 0, 0, *rate, duration, 0x55c4_0000]]),
        mp4_box(b"hdlr", &[&[0; 8], b"soun", &[0; 13]]),
        mp4_box(b"minf", &[&numbers(b"smhd", &[&[0, 0]]), &in_this_file, &mp4_box(b"stbl", &[&samples.concat()])]),
    ];
    let track_header = numbers(b"tkhd", &[&[3, 0, 0, 1, 0, duration, 0, 0, 0, UNITY << 8], &MATRIX, &[0, 0]]);
    let header = numbers(b"mvhd", &[&[0, 0, 0, *rate, duration, UNITY, UNITY << 8, 0, 0], &MATRIX, &[0; 6], &[2]]);
    mp4_box(b"moov", &[&header, &mp4_box(b"trak", &[&track_header, &mp4_box(b"mdia", &[&media.concat()])])])
}

fn mp4_box(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [&words(&[content.len() as u32 + 8])[..], name, &content].concat()
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}
