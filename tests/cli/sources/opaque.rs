//! Sources are read through secret tools, and from manifests that were rendered beforehand.

use super::*;

const CIPHER: &str = "ENC[AES256_GCM,data:c2VjcmV0,iv:aXY=,tag:dGFn,type:str]";

fn with_generator(generator: &str, wave: &str) -> Project {
    let fields = format!("stringData: {{password: '{CIPHER}'}}\nsops: {{version: 3.9.0}}");
    repository(&[
        ("shop.yaml", &shop("")),
        (
            "shop/kustomization.yaml",
            "resources: [web.yaml]\ngenerators: [generator.yaml]",
        ),
        (
            "shop/web.yaml",
            &workload("Deployment/web", "", &reading("login")),
        ),
        ("shop/generator.yaml", generator),
        (
            "shop/login.enc.yaml",
            &object("v1", "Secret/login", wave, &fields),
        ),
    ])
}

#[test]
#[ignore = "needs kustomize"]
fn the_secret_of_a_ksops_generator_keeps_its_name_and_wave() {
    let generator = object(
        "viaduct.ai/v1",
        "ksops/secrets",
        "",
        "files: [login.enc.yaml]",
    );
    let late = with_generator(&generator, "1");
    assert_eq!(late.alarms(""), DEADLOCK);
    assert_eq!(skipped(&late), [""; 0]);
    assert_eq!(with_generator(&generator, "0").alarms(""), [""; 0]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_generator_is_known_by_the_program_that_it_runs() {
    for (program, expected) in [("/usr/local/bin/ksops", &DEADLOCK[..]), ("minter", &[])] {
        let function = format!("config.kubernetes.io/function=exec: {{path: {program}}}");
        let generator = object(
            "example.com/v1",
            "Decrypter/secrets",
            &function,
            "files: [login.enc.yaml]",
        );
        assert_eq!(with_generator(&generator, "1").alarms(""), expected);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn another_generator_costs_only_its_own_output() {
    let project = with_generator(&object("example.com/v1", "Minter/secrets", "", ""), "1");
    project.write("shop/web.yaml", web_with_secret_in("1"));
    assert_eq!(project.alarms(""), DEADLOCK);
    assert!(skipped(&project).contains(&"plugin shop".into()));
}

#[test]
#[ignore = "needs helm"]
fn an_encrypted_word_is_opaque_and_an_encrypted_switch_is_a_guess() {
    let table = [
        ("str", vec![], "error"),
        ("bool", vec!["guessed shop"], "warning"),
    ];
    for (sort, skips, level) in table {
        let project = Project::with(&[(
            "shop.yaml",
            &shop("helm: {valueFiles: ['secrets://login.yaml']}"),
        )]);
        add_chart(
            &project,
            "shop",
            "",
            &format!(
                "# {{{{ required \"it\" .Values.password }}}}\n{}",
                web_with_secret_in("1")
            ),
        );
        project.write(
            "shop/login.yaml",
            format!(
                "password: '{CIPHER}'\nmore: '{}'\nsops: {{version: 3.9.0}}",
                CIPHER.replace("str", sort)
            ),
        );
        project.commit();
        assert_eq!(skipped(&project), skips);
        assert_eq!(
            project.alarms(""),
            [format!("{level} need-in-later-wave Deployment/web")]
        );
    }
}

#[test]
fn manifests_that_were_rendered_beforehand_count_as_read_and_have_a_base() {
    for file in ["out/shop.yaml", "out/shop/all.yaml"] {
        let project = repository(&[
            ("shop.yaml", &shop("plugin: {name: helmfile}")),
            ("shop/helmfile.yaml", "releases: []"),
            (file, &web_with_secret_in("1")),
        ]);
        assert_eq!(skipped(&project), ["plugin shop"]);
        project.write(".wavelint.yaml", "rendered: out");
        project.commit();
        assert_eq!(skipped(&project), [""; 0]);
        assert_eq!(project.alarms(""), DEADLOCK);
        assert_eq!(project.alarms("--from-git HEAD"), [""; 0]);
        project.write(file, web_with_secret_in("1").replace("login", "token"));
        assert_eq!(project.alarms("--from-git HEAD"), DEADLOCK);
    }
}

#[test]
#[ignore = "needs helm"]
fn a_helm_of_another_major_release_than_argo_cd_has_is_named_once() {
    let project = repository(&[("shop.yaml", &shop(""))]);
    add_shop_chart(&project);
    let notices = |version: &str| {
        let run = project.run(&format!("lint --argocd-version {version}"));
        run.screen().matches("renders charts with").count()
    };
    let has_helm_4 = project.tool("helm version --short").starts_with("v4");
    assert_eq!(notices("v3.4.0"), usize::from(has_helm_4));
    assert_eq!(notices("v3.5.0"), usize::from(!has_helm_4));
}
