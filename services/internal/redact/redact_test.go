package redact

import (
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for given, want := range map[string]string{
		"/cb?access_token=abc&state=1#top":           "/cb?access_token=#&state=1#top",
		"user[password]=a&password_confirmation=a":   "user[password]=#&password_confirmation=#",
		"user%5Bpassword%5D=a&SECRET_KEY=b":          "user%5Bpassword%5D=#&SECRET_KEY=#",
		`{"password": "it's mine", "name": "Ada"}`:   `{"password": "#", "name": "Ada"}`,
		`{apiKey: 'say "hi"', n: 1}`:                 `{apiKey: '#', n: 1}`,
		`{"token":123456,"count":7}`:                 `{"token":#,"count":7}`,
		`body "{\"token\":\"abc\",\"n\":1}"`:         `body "{\"token\":\"#\",\"n\":1}"`,
		`password="two words" user=ada`:              `password="#" user=ada`,
		"Authorization: Bearer abcdefghijklmnop":     "Authorization: Bearer #",
		"got eyJhbGciOiJI.eyJzdWIiOiIx.c2ln for you": "got # for you",
		"https://ada:p@ss@example.com/a@b":           "https://ada:#@example.com/a@b",
	} {
		if got := strings.ReplaceAll(Text(given), mask, "#"); got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"http://localhost:3000/@ada?tokenizer=bpe&bypass=1&compass=n", "http://localhost:3000?mail=ada@example.com",
		"Unexpected token: <", "Basic usage", `{"field":"password"}`, "password=&next=1",
	} {
		if got := Text(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestNoPartOfASecretSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"Z", "Z", " ", `"`, "'", `\`, "&", "#", "@", "=", "é", "\n", "/", ":"}
	names := strings.Fields("password pwd csrf_token X-Api-Key clientSecret Authorization Cookie JSESSIONID sig X-Amz-Credential")
	for range 1000 {
		secret := "Z"
		for range random.IntN(8) {
			secret += pieces[random.IntN(len(pieces))]
		}
		secret += "Z"
		name := names[random.IntN(len(names))]
		object, _ := json.Marshal(map[string]string{name: secret, "user": "ada"})
		address := url.URL{Scheme: "https", Host: "example.com", User: url.UserPassword("ada", secret)}
		for _, text := range []string{string(object), "/?" + url.Values{name: {secret}, "user": {"ada"}}.Encode(), address.String()} {
			if got := Text(text); strings.Contains(got, "Z") || !strings.Contains(got, "ada") || Text(got) != got {
				t.Fatalf("%s became %s, and then %s", text, got, Text(got))
			}
		}
	}
}

func BenchmarkAddress(b *testing.B) {
	for b.Loop() {
		Text("https://docs.example.com/3/library/stdtypes.html?highlight=format#str.format")
	}
}
