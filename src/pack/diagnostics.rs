//! Errors and warnings about a pack, with their source spans.

use std::{fmt, io::Write, ops::Range, path::Path};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// Limits the output per file, so that one repeated error does not hide those in other files.
const MAX_RENDERED_PER_FILE: usize = 50;

/// The longest list of valid names that `suggest_alternatives` prints.
const MAX_SUGGESTED_NAMES: usize = 24;

/// Diagnostics beyond this count are replaced by a single "too many" error.
const MAX_DIAGNOSTICS: usize = 20_000;

/// A byte range in one of a pack's files.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub(super) file_index: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Diagnostic {
    span: Span,
    severity: Severity,
    message: String,
    help_messages: Vec<String>,
}

impl Diagnostic {
    pub fn add_help(&mut self, help: impl Into<String>) {
        self.help_messages.push(help.into());
    }

    /// Suggests the closest match for `unknown_name`, or else lists `known_names` if there are few enough.
    pub fn suggest_alternatives<'a>(&mut self, unknown_name: &str, known_names: impl Iterator<Item = &'a str>) {
        let known_names: Vec<_> = known_names.collect();
        if !self.suggest_nearest_name(unknown_name, &known_names)
            && (1..=MAX_SUGGESTED_NAMES).contains(&known_names.len())
        {
            self.list_expected_names(&known_names);
        }
    }

    /// Adds a help message that lists `known_names`.
    pub fn list_expected_names(&mut self, known_names: &[&str]) {
        self.add_help(format!("expected one of: {}", known_names.join(", ")));
    }

    /// Suggests the name with the smallest edit distance to `unknown_name`. Returns `false` if none is close.
    pub fn suggest_nearest_name(&mut self, unknown_name: &str, known_names: &[&str]) -> bool {
        let distance = |name: &str| strsim::osa_distance(&unknown_name.to_lowercase(), &name.to_lowercase());
        let nearest = known_names.iter().map(|name| (distance(name), name)).min();
        let close_match = nearest.filter(|&(distance, _)| distance <= unknown_name.len().div_ceil(3));
        if let Some((_, name)) = close_match {
            self.add_help(format!("did you mean `{name}`?"));
        }
        close_match.is_some()
    }
}

/// One diagnostic, as `check --json` prints it. `Display` gives the line that `check --format short` prints.
/// Lines and columns count characters from 1, and the end is exclusive.
#[derive(Debug, serde::Serialize)]
pub struct DiagnosticRecord {
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    severity: &'static str,
    message: String,
    help: Vec<String>,
}

impl fmt::Display for DiagnosticRecord {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, line, column, severity, message, help, .. } = self;
        write!(formatter, "{file}:{line}:{column}: {severity}: {message}")?;
        help.iter().try_for_each(|help| write!(formatter, " ({help})"))
    }
}

#[derive(Debug, Clone)]
struct SourceFile {
    path: String,
    /// The contents. `None` if the file is binary or unreadable.
    text: Option<String>,
}

/// The errors and warnings of a pack. `Display` renders them like compiler diagnostics.
#[derive(Debug, Default, Clone)]
pub struct Diagnostics {
    files: Vec<SourceFile>,
    entries: Vec<Diagnostic>,
}

impl Diagnostics {
    pub(super) fn from_file_error(path: &Path, message: impl fmt::Display) -> Self {
        let mut diagnostics = Self::default();
        diagnostics.add_file_error(path, message);
        diagnostics
    }

    /// Registers a file that spans can refer to, and returns an empty span at its start.
    pub(super) fn add_file(&mut self, path: &Path, text: Option<String>) -> Span {
        self.files.push(SourceFile { path: sanitize_text(&path.to_string_lossy()), text });
        Span { file_index: self.files.len() as u32 - 1, start: 0, end: 0 }
    }

    pub(super) fn get_file_path(&self, span: Span) -> &str {
        &self.files[span.file_index as usize].path
    }

    pub(crate) fn get_span_text(&self, span: Span) -> &str {
        let text = self.files[span.file_index as usize].text.as_deref();
        text.and_then(|text| text.get(span.byte_range())).unwrap_or_default()
    }

    /// Returns the text of `span` without its double quotes, or `None` if it is not quoted.
    pub(super) fn get_quoted_name(&self, span: Span) -> Option<&str> {
        self.get_span_text(span).strip_prefix('"')?.strip_suffix('"')
    }

    pub(super) fn add_error(&mut self, span: Span, message: impl fmt::Display) -> &mut Diagnostic {
        self.add_diagnostic(Severity::Error, span, message)
    }

    pub(super) fn add_warning(&mut self, span: Span, message: impl fmt::Display) -> &mut Diagnostic {
        self.add_diagnostic(Severity::Warning, span, message)
    }

    pub(super) fn add_file_error(&mut self, path: &Path, message: impl fmt::Display) -> &mut Diagnostic {
        let span = self.add_file(path, None);
        self.add_error(span, message)
    }

    fn add_diagnostic(&mut self, severity: Severity, span: Span, message: impl fmt::Display) -> &mut Diagnostic {
        let diagnostic = if self.entries.len() < MAX_DIAGNOSTICS {
            Diagnostic { span, severity, message: message.to_string(), help_messages: Vec::new() }
        } else {
            self.entries.truncate(MAX_DIAGNOSTICS);
            Diagnostic {
                span,
                severity: Severity::Error,
                message: "too many errors and warnings to list".into(),
                help_messages: Vec::new(),
            }
        };
        self.entries.push_mut(diagnostic)
    }

    pub(super) fn sort_and_dedup(&mut self) {
        self.entries.sort();
        self.entries.dedup();
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Returns the number of errors. Any error prevents the pack from loading.
    pub fn error_count(&self) -> usize {
        self.entries.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
    }

    /// Returns the number of warnings. Warnings do not prevent the pack from loading.
    pub fn warning_count(&self) -> usize {
        self.entries.len() - self.error_count()
    }

    /// Prints the diagnostics to stderr, in colour if it is a terminal.
    pub fn print_to_stderr(&self) {
        // A failure to write to stderr cannot be reported.
        _ = anstream::stderr().write_all(self.render(&Renderer::styled()).as_bytes());
    }

    /// Formats the first error, or else the first warning, as one line.
    pub fn format_summary(&self) -> String {
        let Some(first_diagnostic) = self.entries.iter().min_by_key(|diagnostic| diagnostic.severity) else {
            return String::new();
        };
        let path = Path::new(&self.files[first_diagnostic.span.file_index as usize].path);
        format!("{}: {}", sanitize_file_name(path), sanitize_text(&first_diagnostic.message))
    }

    /// Returns every diagnostic with its position, for tools.
    pub fn collect_records(&self) -> Vec<DiagnosticRecord> {
        let mut records = Vec::new();
        for file_diagnostics in self.entries.chunk_by(|a, b| a.span.file_index == b.span.file_index) {
            let file = &self.files[file_diagnostics[0].span.file_index as usize];
            let text = file.text.as_deref().unwrap_or_default();
            let line_offsets: Vec<_> =
                [0].into_iter().chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect();
            let locate = |offset: u32| {
                let line = line_offsets.partition_point(|&line_offset| line_offset <= offset as usize);
                (line, 1 + text[line_offsets[line - 1]..offset as usize].chars().count())
            };
            records.extend(file_diagnostics.iter().map(|diagnostic| {
                let [(line, column), (end_line, end_column)] = [diagnostic.span.start, diagnostic.span.end].map(locate);
                DiagnosticRecord {
                    file: file.path.clone(),
                    line,
                    column,
                    end_line,
                    end_column,
                    severity: if diagnostic.severity == Severity::Error { "error" } else { "warning" },
                    message: sanitize_text(&diagnostic.message),
                    help: diagnostic.help_messages.iter().map(|help| sanitize_text(help)).collect(),
                }
            }));
        }
        records
    }

    fn render(&self, renderer: &Renderer) -> String {
        let mut output = String::new();
        for file_diagnostics in self.entries.chunk_by(|a, b| a.span.file_index == b.span.file_index) {
            let file = &self.files[file_diagnostics[0].span.file_index as usize];
            let mut displayed_diagnostics: Vec<_> = file_diagnostics.iter().collect();
            // Truncation drops warnings before errors.
            displayed_diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
            displayed_diagnostics.truncate(MAX_RENDERED_PER_FILE);
            displayed_diagnostics.sort();
            for diagnostic in displayed_diagnostics {
                output += &renderer.render(&[file.build_snippet_group(diagnostic)]);
                output += "\n\n";
            }
            if file_diagnostics.len() > MAX_RENDERED_PER_FILE {
                output += &format!("and {} more in {}\n\n", file_diagnostics.len() - MAX_RENDERED_PER_FILE, file.path);
            }
        }
        output
    }
}

impl SourceFile {
    fn build_snippet_group<'a>(&'a self, diagnostic: &'a Diagnostic) -> Group<'a> {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(sanitize_text(&diagnostic.message));
        let group = match &self.text {
            Some(text) => {
                // Underline only the first line of a multi-line span.
                let Range { start, end } = diagnostic.span.byte_range();
                let end = text[start..end].find('\n').map_or(end, |length| start + length);
                title.element(
                    Snippet::source(text).path(&self.path).annotation(AnnotationKind::Primary.span(start..end)),
                )
            }
            None => title.element(Origin::path(&self.path)),
        };
        group.elements(diagnostic.help_messages.iter().map(|help| Level::HELP.message(sanitize_text(help))))
    }
}

impl Span {
    pub(super) fn byte_range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Returns the span of `byte_range`, which is relative to the start of this span.
    pub(super) fn subspan(self, byte_range: Range<usize>) -> Self {
        Self { start: self.start + byte_range.start as u32, end: self.start + byte_range.end as u32, ..self }
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.render(&Renderer::plain()).trim_end())
    }
}

impl std::error::Error for Diagnostics {}

/// Replaces each control character in `text` with U+FFFD, to prevent terminal escape sequences.
pub fn sanitize_text(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Returns the file name of `path`, passed through [`sanitize_text`].
pub fn sanitize_file_name(path: &Path) -> String {
    sanitize_text(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// Joins the first few `names` with commas, followed by the count of those omitted.
pub fn format_truncated_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_DISPLAYED_NAMES: usize = 6;
    let names: Vec<_> = names.into_iter().collect();
    match names.split_at_checked(MAX_DISPLAYED_NAMES) {
        Some((displayed_names, omitted_names)) if !omitted_names.is_empty() => {
            format!("{} and {} more", displayed_names.join(", "), omitted_names.len())
        }
        _ => names.join(", "),
    }
}
