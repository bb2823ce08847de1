//! Helm runs the same template engine and functions as Argo CD, so it says what each template must give.

use serde_json::json;

use super::{add_chart, set};
use crate::support::{Project, items, string};

const PARAMETERS: &str = r#"{name: Shop_EU, branch: refs/heads/eu-west, empty: "", size: 3, ratio: 0.5, live: true, spare: false,
    zones: [b, a, "", a], ports: [{name: web, port: 80}, {name: admin, port: 81}], none: [],
    site: {region: eu, limits: {cpu: "2", memory: 1Gi}, tags: [x, "yes", "1"], note: "a: b"}}"#;

const TEMPLATES: &str = r#"
{{ .name }} {{ .size }} {{ .ratio }} {{ .live }} {{ .zones }} {{ .site.limits }} {{ $.site.region }}
a {{- .name -}} b {{- /* note */ -}} c {{ `{{raw}}` }} {{ "\u00e9\t|" }}
{{ if .spare }}a{{ else if .empty }}b{{ else if .live }}c{{ else }}d{{ end }}e
{{ if .live }}{{ if .spare }}a{{ else if .live }}b{{ end }}c{{ else }}d{{ end }}e
{{ with .absent }}a{{ else with .site }}{{ .region }}{{ end }}!
{{ range $i, $p := .ports }}{{ $i }}={{ $p.name }}:{{ .port }},{{ end }}{{ range .none }}a{{ else }}b{{ end }}
{{ range $k, $v := .site.limits }}{{ $k }}{{ $v }}{{ end }}{{ range until 3 }}{{ . }}{{ end }}
{{ range .zones }}{{ if eq . "b" }}{{ continue }}{{ end }}{{ if not . }}{{ break }}{{ end }}{{ . }}{{ end }}
{{ $a := 1 }}{{ if true }}{{ $a = 2 }}{{ $a := 3 }}{{ end }}{{ $a }}
{{ define "tag" }}<{{ . }}>{{ end }}{{ template "tag" .name }}
{{ and .live .name }} {{ or .empty .absent "c" }} {{ not .none }} {{ eq .name "a" "Shop_EU" }} {{ ne .size 3.0 }} {{ lt 1 2 }} {{ len .zones }}
{{ index .zones 1 }} {{ index .site "limits" "cpu" }} {{ (index .ports 0).name }} {{ index .site "absent" | default "d" }}
{{ printf "%s-%03d-%v-%q-%5.2f" .name 7 .size .empty .ratio }} {{ print 1 2 "a" }} {{ urlquery .branch }}
{{ lower .name }} {{ upper .name }} {{ title "a b-c d_e" }} {{ trim " a " }} {{ trimAll "-_" "-_a-" }} {{ nospace "a b" }}
{{ .branch | trimPrefix "refs/heads/" | replace "-" "/" | trimSuffix "st" }} {{ trimPrefix "x" .name }} {{ repeat 2 "ab" }}
{{ trunc 3 .name }} {{ trunc -2 .name }} {{ trunc 99 .name }} {{ trunc -99 .name }} {{ substr 1 3 .name }} {{ substr 2 -1 .name }} {{ substr -1 2 .name }}
{{ contains "EU" .name }} {{ hasPrefix "EU" .name }} {{ hasSuffix "EU" .name }}
{{ quote .name .size .absent "a\"b" }} {{ squote .name }} {{ cat .name .absent 1 }}
{{ indent 2 "a\nb" }}{{ nindent 1 "c" }}
{{ join "," .zones }} {{ join "," .name }} {{ splitList "/" .branch }} {{ (split "/" .branch)._1 }} {{ splitn "/" 2 .branch }} {{ splitList "" "ab" }}
{{ base .branch }} {{ base "a/" }} {{ base "" }} {{ dir .branch }} {{ dir "a" }} {{ dir "/a" }} {{ dir "a/../b/c" }} {{ ext "a.b/c.tar.gz" }} {{ ext "a.b/c" }}
{{ regexMatch "^refs/" .branch }} {{ regexFind "[a-z]+-" .branch }} {{ regexFindAll "e." .branch 2 }} {{ regexSplit "[/-]" .branch -1 }}
{{ regexReplaceAll "(\\w+)-(\\w+)" .branch "${2}.$1" }} {{ regexReplaceAllLiteral "/" .branch "$1" }} {{ mustRegexReplaceAll "^r" .branch "" }} {{ regexQuoteMeta "a.b-c*" }}
{{ .empty | default "a" }} {{ .absent | default "a" }} {{ .size | default 9 }} {{ .spare | default true }} {{ coalesce .empty .none .name }} {{ empty .site }}
{{ ternary "a" "b" .live }} {{ hasKey .site "absent" | ternary 1 2 }} {{ all 1 "" }} {{ any 1 "" }}
{{ kindOf .size }} {{ kindOf .zones }} {{ kindOf .site }} {{ kindOf .absent }} {{ kindIs "string" .name }} {{ toString .size }} {{ toStrings .ports }}
{{ int .size }} {{ int "7" }} {{ int "x" }} {{ int64 .ratio }} {{ atoi "4" }} {{ float64 "1.5" }} {{ add1 .size }} {{ add 1 "2" .size }} {{ sub 1 3 }} {{ mul 2 3 }} {{ div 7 2 }} {{ mod 7 2 }} {{ max 1 5 }} {{ min 1 5 }}
{{ first .zones }} {{ last .zones }} {{ rest .zones }} {{ initial .zones }} {{ append .none 1 }} {{ push .none 1 }} {{ prepend .zones 1 }} {{ concat .zones (list 1) }}
{{ reverse .zones }} {{ compact .zones }} {{ without .zones "a" }} {{ uniq .zones }} {{ has "a" .zones }} {{ has "a" .absent }} {{ slice .zones 1 3 }} {{ slice .zones 3 }} {{ sortAlpha .zones }}
{{ dict "a" 1 "b" }} {{ get .site "region" }}[{{ get .site "absent" }}] {{ keys .site | sortAlpha }} {{ values .site.limits | sortAlpha }} {{ pluck "region" .site .site.limits }}
{{ dig "limits" "cpu" "1" .site }} {{ dig "limits" "absent" "1" .site }} {{ dig "absent" "cpu" 5 .site }}
{{ pick .site "region" "absent" }} {{ omit .site.limits "cpu" }} {{ deepEqual .site (deepCopy .site) }}
{{ $d := dict "a" 1 }}{{ range .ports }}{{ $_ := set $d .name .port }}{{ end }}{{ $_ := unset $d "a" }}{{ $d }}
{{ merge (dict "a" "" "b" 1 "c" (dict "x" 1)) (dict "a" 2 "b" 2 "c" (dict "x" 2 "y" 2)) }}
{{ mergeOverwrite (dict "a" 1 "b" 1 "c" (dict "x" 1 "z" 1)) (dict "a" "" "b" 2 "c" (dict "x" 2)) }}
{{ toJson .site }} {{ toJson "<&>" }} {{ toRawJson "<&>" }} {{ toPrettyJson .ports }} {{ (fromJson "{\"a\": [1]}").a }}
{{ toYaml .ports }} {{ toYaml (omit .site "note") }} {{ toYaml .none }} {{ toYaml .empty }} {{ toYaml (list .zones dict) }}
{{ .site | toYaml | fromYaml | toJson }} {{ fromYamlArray "[a, 1, yes]" }}
{{ b64enc .name }} {{ b64dec "YQ==" }} {{ sha256sum .name | trunc 8 }}
"#;

#[test]
#[ignore = "needs helm"]
fn a_set_s_template_gives_what_helm_s_does() {
    let templates: Vec<&str> = TEMPLATES.trim().lines().collect();
    let project = Project::new();
    let mut chart = String::new();
    for (number, template) in templates.iter().enumerate() {
        let call = format!("{{{{ tpl {} .Values | toJson }}}}", json!(template));
        chart +=
            &format!("---\n{{\"kind\": \"Result\", \"number\": {number}, \"text\": {call}}}\n");
    }
    add_chart(&project, "../oracle", PARAMETERS, &chart);
    let printed = project.tool("helm template ../oracle");
    let results: Vec<serde_json::Value> = printed
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();
    assert_eq!(results.len(), templates.len());

    for result in results {
        let template = templates[result["number"].as_u64().unwrap() as usize];
        // The summary quotes a path that it skips, and so shows what the template gave.
        let source = json!({"repoURL": super::URL, "path": format!("[{template}]")});
        let spec = format!(
            "goTemplate: true, generators: [{{list: {{elements: [{PARAMETERS}]}}}}], template: {{metadata: {{name: it}}, spec: {{source: {source}}}}}"
        );
        let report = super::repository(&[("set.yaml", &set(&spec))]).report("");
        let skipped = items(&report["summary"]["skipped"]);
        assert_eq!(
            string(&skipped[0]["detail"]),
            format!("[{}]", string(&result["text"])),
            "{template}"
        );
    }
}

#[test]
fn a_function_that_wavelint_lacks_skips_the_set_and_is_named() {
    let spec = "goTemplate: true, generators: [{list: {elements: [{a: b}]}}], template: {metadata: {name: '{{ randAlpha 5 }}'}}";
    let report = super::repository(&[("set.yaml", &set(spec))]).report("");
    assert_eq!(
        report["summary"]["skipped"][0]["detail"],
        "its template uses the function `randAlpha`, which wavelint does not support"
    );
    assert_eq!(crate::support::findings(&report), [""; 0]);
}
