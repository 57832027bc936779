//! What a model writes that is not for the customer: its reasoning, and tool calls that its server failed to parse.

use crate::{ToolSpec, names};

/// A tag whose name has one of these in it is around private text.
const PRIVATE_STEMS: &str = "think thought reasoning razona raciocin pensam gedank denken scratch reflecti reflexi monolog \
    deliberat internal_ inner_ recado_note";
/// These are so too, unless they are left open in mid-sentence.
const EVERYDAY_TAGS: &str = "reason analysis analisis analise analyse internal cot plan planning";
const HTML_TAGS: &str = "strong span code pre html body table blockquote message text div";
/// Inside an unknown tag that opens a reply, so many words are thoughts and not a value.
const FEWEST_WORDS_IN_THOUGHT: usize = 5;
/// Other families' marks around it.
const PRIVATE_MARKS: [(&str, &str); 10] = [
    ("[think]", "[/think]"),
    ("[thinking]", "[/thinking]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|start_thinking|>", "<|end_thinking|>"),
    ("<|think|>", "<|end|>"),
    ("<|channel|>analysis", "<|end|>"),
    ("<|channel>", "<channel|>"),
    ("<unused94>", "<unused95>"),
    ("```thinking", "```"),
];
/// All before one of these is reasoning. The second is the first as servers leave it when they drop special tokens.
const ANSWER_MARKS: [&str; 5] = [
    "<|channel|>final<|message|>",
    "assistantfinal",
    "\nhere is my response:",
    "\nfinal answer:",
    "\nrespuesta final:",
];
const ANSWER_TAGS: &str = "answer final final_answer response output reply eos bos";
const ROLE_MARKS: [&str; 4] =
    ["<|start|>assistant", "<|im_start|>assistant", "<|start_header_id|>assistant", "<start_of_turn>model"];
const END_MARKS: [&str; 5] = ["<|im_end|>", "<|eot_id|>", "<end_of_turn>", "<|endoftext|>", "<｜end▁of▁sentence｜>"];
const CALL_TAGS: &str = "tool_call tool_calls toolcall tool_use tool_code function function_call function_calls \
    functioncall invoke start_function_call tool_response tool_result function_results use_mcp_tool arg_key";
const CALL_MARKS: [&str; 16] = [
    "[tool_call",
    "[tool_request]",
    "<|tool",
    "<｜tool",
    "｜dsml｜",
    "<|python_",
    "<|start_action|>",
    "<|action_start|>",
    "<|function_call",
    "functools[",
    "to=functions.",
    "```tool_",
    "default_api.",
    "default_api:",
    "✿function✿",
    "multi_tool_use.parallel",
];
const NAME_KEYS: [&str; 7] = ["name", "tool", "tool_name", "function", "function_name", "action", "recipient_name"];
const ARGUMENT_KEYS: [&str; 6] = ["arguments", "parameters", "args", "action_input", "tool_input", "tool_calls"];
const LONGEST_TAG: usize = 96;

struct Tag<'a> {
    start: usize,
    end: usize,
    /// Without a namespace, such as the `seed:` of `<seed:think>`.
    name: &'a str,
    closes: bool,
}

fn tags(lower: &str) -> impl Iterator<Item = Tag<'_>> {
    lower.match_indices('<').filter_map(|(start, _)| {
        let length = lower.get(start..)?.bytes().take(LONGEST_TAG).position(|byte| byte == b'>')?;
        let inner = lower.get(start + 1..start + length)?;
        let name = inner.trim_start_matches('/').split([' ', '=', '\n']).next()?.rsplit(':').next()?;
        // Prose in angle brackets, such as `<plan familiar>`, has no attribute.
        let is_markup = !inner.trim_end().contains(' ') || inner.contains('=');
        is_markup.then_some(Tag { start, end: start + length + 1, name, closes: inner.starts_with('/') })
    })
}

fn is_in(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

pub(crate) fn without_reasoning(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let answer = ANSWER_MARKS.iter().find_map(|mark| Some(lower.rfind(mark)? + mark.len()));
    let opens_with_analysis = lower.strip_prefix("analysis").is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let is_all_thought = opens_with_analysis || lower.trim_start().starts_with("thought:");
    let text = text.get(answer.unwrap_or(if is_all_thought { text.len() } else { 0 })..).unwrap_or_default();
    let text = PRIVATE_MARKS.iter().fold(outside_private_tags(text), |text, (open, close)| outside(text, open, close));
    after_opening_block(&text).unwrap_or(&text).to_owned()
}

/// A prompt may ask for thoughts in a tag of any name.
fn after_opening_block(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let lower = text.to_ascii_lowercase();
    let mut tags = tags(&lower);
    let is_unknown = |name| ![HTML_TAGS, ANSWER_TAGS, CALL_TAGS].iter().any(|known| is_in(name, known));
    let open = tags.next().filter(|tag| tag.start == 0 && tag.name.len() > 2 && is_unknown(tag.name))?;
    let close = tags.find(|tag| tag.closes && tag.name == open.name)?;
    let is_thought = text.get(open.end..close.start)?.split_whitespace().count() >= FEWEST_WORDS_IN_THOUGHT;
    text.get(close.end..).filter(|rest| is_thought && !rest.trim().is_empty())
}

fn outside_private_tags(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let is_private = |name: &str| {
        !name.contains(['@', '.', '/', '|'])
            && PRIVATE_STEMS.split(' ').any(|stem| name.replace('-', "_").contains(stem))
    };
    let (mut kept, mut from, mut open) = (String::new(), 0, None);
    for tag in tags(&lower).filter(|tag| is_private(tag.name) || is_in(tag.name, EVERYDAY_TAGS)) {
        match (open, tag.closes) {
            (None, false) => {
                let before = text.get(from..tag.start).unwrap_or_default();
                let starts_line = before.trim().is_empty() || before.trim_end_matches(' ').ends_with('\n');
                kept.push_str(before);
                (from, open) = (tag.start, Some((tag.name, starts_line || is_private(tag.name))));
            }
            (Some((name, _)), true) if name.starts_with(tag.name) || tag.name.starts_with(name) => {
                (from, open) = (tag.end, None);
            }
            // Some chat templates write the opening tag into the prompt, so the reply has only the closing one.
            (None, true) => (kept, from) = (String::new(), tag.end),
            (Some(_), _) => {}
        }
    }
    if open.is_none_or(|(_, is_markup)| !is_markup) {
        kept.push_str(text.get(from..).unwrap_or_default());
    }
    kept
}

fn outside(text: String, open: &str, close: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let find = |mark: &str, from: usize| Some(from + lower.get(from..)?.find(mark)?);
    let is_own_mark = !["<|end|>", "```"].contains(&close);
    let unopened = find(close, 0).filter(|at| is_own_mark && find(open, 0).is_none_or(|first| first > *at));
    let (mut kept, mut from) = (String::new(), unopened.map_or(0, |at| at + close.len()));
    while let Some(start) = find(open, from) {
        kept.push_str(text.get(from..start).unwrap_or_default());
        from = find(close, start + open.len()).map_or(text.len(), |end| end + close.len());
    }
    kept + text.get(from..).unwrap_or_default()
}

/// Without the likes of `<|im_end|>`, and without tags that only wrap the answer.
pub(crate) fn without_special_tokens(text: &str) -> String {
    let text = ROLE_MARKS.iter().fold(text.to_owned(), |text, mark| text.replace(mark, ""));
    // A server that does not stop here lets the model write the customer's next message too.
    let text = END_MARKS.iter().fold(text.as_str(), |text, mark| text.split(mark).next().unwrap_or(text));
    let text = text.trim().strip_prefix("<s>").filter(|rest| rest.ends_with("</s>")).unwrap_or(text);
    // With no `<s>` before it, this is a token and not the end of a strike-through.
    let text = text.split_once("</s>").filter(|(before, _)| !before.contains("<s>")).map_or(text, |(before, _)| before);
    let lower = text.to_ascii_lowercase();
    let is_token =
        |name: &str| name.chars().count() > 2 && name.starts_with(['|', '｜']) && name.ends_with(['|', '｜']);
    let (mut kept, mut from) = (String::new(), 0);
    for tag in tags(&lower).filter(|tag| is_token(tag.name) || is_in(tag.name, ANSWER_TAGS)) {
        kept.push_str(text.get(from..tag.start).unwrap_or_default());
        from = tag.end;
    }
    kept + text.get(from..).unwrap_or_default()
}

fn is_bare_arguments(text: &str, tools: &[ToolSpec]) -> bool {
    let fields = text.trim_start().starts_with(['{', '`']).then(|| recado_json::loose::object(text)).flatten();
    let fields = fields.unwrap_or_default();
    !fields.is_empty()
        && tools.iter().any(|tool| fields.keys().all(|name| tool.parameters["properties"].get(name).is_some()))
}

pub(crate) fn holds_call(text: &str, tools: &[ToolSpec]) -> bool {
    let lower = text.to_ascii_lowercase();
    let unquoted: String = lower.chars().filter(|c| !c.is_whitespace() && !"\"'\\".contains(*c)).collect();
    let has_key = |key: &&str| ["{", ","].iter().any(|before| unquoted.contains(&format!("{before}{key}:")));
    let is_called = |name: &str| {
        // A name that is an everyday word counts only where code would have it.
        let is_distinct = name.contains(['_', '.']);
        let follows = |ends: &[&str]| ends.iter().any(|end| unquoted.contains(&format!("{name}{end}")));
        lower.contains(name)
            && (follows(&["{", ":{", "({"])
                || lower.contains(&format!("functions.{name}"))
                || (is_distinct && follows(&["(", "[args]", "actioninput", "```", "with", "arguments"]))
                || tags(&lower).any(|tag| tag.name == name)
                || (NAME_KEYS.iter().any(|key| unquoted.contains(&format!("{key}:{name}")))
                    && (is_distinct || unquoted.contains('{'))))
    };
    let mut spellings = tools.iter().flat_map(|tool| {
        [tool.slug.into(), names::wire_name(tool.slug), tool.slug.rsplit('.').next().unwrap_or_default().into()]
    });
    is_bare_arguments(text, tools)
        || CALL_MARKS.iter().any(|mark| lower.contains(mark))
        || tags(&lower).any(|tag| is_in(tag.name, CALL_TAGS))
        || (NAME_KEYS.iter().any(has_key) && ARGUMENT_KEYS.iter().any(has_key))
        || spellings.any(|name| is_called(&name.to_ascii_lowercase()))
}
