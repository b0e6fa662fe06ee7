package secrets

// shapes has the kinds that docs/secrets.md lists with their sources. Of two prefixes that match, the first is tried first.
// A new kind is a row here, a name there, and a sample in the test's tokens.
func shapes() []shape {
	return []shape{
		{[]string{"-----BEGIN "}, readKeyBlock},
		{[]string{"://", `:\/\/`}, readURLPassword},
		{[]string{"AKIA", "ASIA", "ABIA", "ACCA"}, readAWSKeyID},
		{[]string{"secret_access_key", "SECRET_ACCESS_KEY", "ecretAccessKey", "ecret access key", "ecret Access Key"}, readLabelledAWSSecret},
		{[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, token{kind: "GitHub token", least: 36, distinctive: true}.read},
		{[]string{"ghs_"}, readGitHubAppToken},
		{[]string{"github_pat_"}, token{kind: "GitHub token", extra: "_", least: 60, distinctive: true}.read},
		{
			[]string{"glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "glft-", "glimt-", "gloas-", "glsoat-", "glffct-", "glagent-"},
			token{kind: "GitLab token", extra: "_-.", least: 20, distinctive: true}.read,
		},
		{[]string{"sk-ant-"}, token{kind: "Anthropic key", extra: "_-", least: 40}.read},
		{[]string{"sk-proj-", "sk-svcacct-", "sk-admin-"}, token{kind: "OpenAI key", extra: "_-", least: 40}.read},
		{[]string{"sk-or-v1-"}, token{kind: "OpenRouter key", least: 64}.read},
		// Other model vendors copy this prefix, with shorter keys.
		{[]string{"sk-"}, token{kind: "OpenAI-style key", least: 32, startsNames: true}.read},
		{[]string{"AIza"}, token{kind: "Google API key", extra: "_-", least: 35, most: 35}.read},
		{
			[]string{"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"},
			token{kind: "Slack token", extra: "-", least: 24}.read,
		},
		{
			[]string{"hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/"},
			token{kind: "Slack webhook", extra: "/", least: 43}.read,
		},
		{
			[]string{"sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_"},
			token{kind: "Stripe key", least: 20}.read,
		},
		{[]string{"AGE-SECRET-KEY-1", "AGE-SECRET-KEY-PQ-1"}, token{kind: "age key", least: 58}.read},
		{[]string{"hf_", "api_org_"}, token{kind: "Hugging Face token", least: 34, most: 34, startsNames: true, startsCodes: true}.read},
		{[]string{"pplx-"}, token{kind: "Perplexity key", least: 48, startsNames: true, startsCodes: true}.read},
		{[]string{"gsk_"}, token{kind: "Groq key", least: 48, startsNames: true, startsCodes: true}.read},
		{[]string{"xai-"}, token{kind: "xAI key", least: 60, startsNames: true, startsCodes: true}.read},
		{[]string{"r8_"}, token{kind: "Replicate token", least: 37, most: 37, startsNames: true, startsCodes: true}.read},
		{[]string{"tvly-dev-", "tvly-prod-", "tvly-"}, token{kind: "Tavily key", least: 32, startsCodes: true}.read},
		{[]string{"ABSK", "bedrock-api-key-YmVkcm9jay5hbWF6b25hd3MuY29t"}, token{kind: "Bedrock key", extra: "+/=", least: 100, startsCodes: true}.read},
		{[]string{"npm_"}, token{kind: "npm token", least: 36, most: 36, startsNames: true, startsCodes: true}.read},
		{[]string{"pypi-AgEIcHlwaS5vcmc"}, token{kind: "PyPI token", extra: "_-", least: 50}.read},
		{[]string{"rubygems_"}, token{kind: "RubyGems token", least: 48, most: 48, startsNames: true, startsCodes: true}.read},
		{[]string{"ntn_"}, token{kind: "Notion token", least: 40, startsNames: true, startsCodes: true}.read},
		{[]string{"lin_api_"}, token{kind: "Linear key", least: 40, startsNames: true, startsCodes: true}.read},
		{[]string{"dop_v1_", "doo_v1_", "dor_v1_"}, token{kind: "DigitalOcean token", least: 64}.read},
		{[]string{"SG."}, token{kind: "SendGrid key", extra: "_-.", least: 66, most: 66, startsNames: true, startsCodes: true}.read},
		{[]string{"ops_eyJ"}, token{kind: "1Password token", extra: "+/=_-", least: 100}.read},
		{[]string{"dp.pt."}, token{kind: "Doppler token", least: 40, startsCodes: true}.read},
		{[]string{"hvs.", "hvb."}, token{kind: "Vault token", extra: "_-", least: 90, startsNames: true, startsCodes: true}.read},
		{[]string{"HRKU-"}, token{kind: "Heroku key", extra: "_-", least: 58, startsCodes: true}.read},
		{[]string{"PMAK-"}, token{kind: "Postman key", extra: "-", least: 59, startsCodes: true}.read},
		{[]string{"sntryu_"}, token{kind: "Sentry token", least: 64}.read},
		{[]string{"shpat_", "shpca_", "shppa_", "shpss_"}, token{kind: "Shopify token", least: 32}.read},
		{[]string{":AA"}, readTelegramToken},
		{[]string{"eyJ"}, readJWT},
	}
}
