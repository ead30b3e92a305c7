package githubtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

const descriptionPackage = "@octokit/openapi@24.0.0"

// Validate makes the test fail on any later request or reply that GitHub's OpenAPI description doesn't allow.
// Replies then also carry, with blank values, the required fields that the stand-in doesn't model.
func (s *Server) Validate() {
	s.t.Helper()
	loaded, err := loadDescription(filepath.Join(testtool.NPM(s.t, descriptionPackage), "generated",
		"api.github.com.json"))
	if err != nil {
		s.t.Fatalf("read GitHub's OpenAPI description: %v", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.description = loaded
}

func (s *Server) conform(request *Request, reply Reply) Reply {
	s.mu.Lock()
	description := s.description
	s.mu.Unlock()
	if description == nil || strings.HasSuffix(request.URL.Path, graphQLPath) {
		return reply
	}
	route, err := description.route(request.Pattern)
	if err == nil {
		err = errors.Join(checkRequest(route, request), completeReply(route, &reply))
	}
	if err != nil {
		s.t.Errorf("%s %s departs from GitHub's description: %.1000v", request.Method, request.URL.Path, err)
	}
	return reply
}

func checkRequest(route *routers.Route, request *Request) error {
	ours := placeholder.FindAllStringSubmatch(request.Pattern, -1)
	theirs := placeholder.FindAllStringSubmatch(route.Path, -1)
	params := map[string]string{}
	for i := range ours {
		params[theirs[i][1]] = request.PathValue(ours[i][1])
	}
	for name := range request.URL.Query() {
		if route.Operation.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("unknown query parameter %s", name)
		}
	}
	replay := request.Clone(request.Context())
	replay.Body = io.NopCloser(bytes.NewReader(request.Data))
	return openapi3filter.ValidateRequest(request.Context(), &openapi3filter.RequestValidationInput{
		Request: replay, PathParams: params, Route: route, Options: &openapi3filter.Options{SkipSettingDefaults: true},
	})
}

func completeReply(route *routers.Route, reply *Reply) error {
	response := route.Operation.Responses.Status(reply.Status)
	if response == nil {
		// The description leaves out the errors that any call can meet.
		if slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, reply.Status) {
			return nil
		}
		return fmt.Errorf("unknown status %d", reply.Status)
	}
	content := response.Value.Content.Get("application/json")
	if content == nil {
		return nil
	}
	data, err := json.Marshal(reply.Body)
	if err != nil {
		return err
	}
	var body any
	if err := json.Unmarshal(data, &body); err != nil {
		return err
	}
	if err := complete(body, content.Schema.Value); err != nil {
		return err
	}
	reply.Body = body
	return content.Schema.Value.VisitJSON(body, openapi3.VisitAsResponse())
}

// complete adds the required fields that value lacks, and refuses those that the schema doesn't have.
func complete(value any, schema *openapi3.Schema) error {
	var errs []error
	schema = plainest(schema)
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			errs = append(errs, complete(item, schema.Items.Value))
		}
	case JSON:
		for _, name := range schema.Required {
			if _, ok := value[name]; !ok {
				value[name] = blank(schema.Properties[name].Value)
			}
		}
		for name, field := range value {
			if property, ok := schema.Properties[name]; ok {
				errs = append(errs, complete(field, property.Value))
			} else if len(schema.Properties) > 0 && schema.AdditionalProperties.Schema == nil {
				errs = append(errs, fmt.Errorf("unknown field %s", name))
			}
		}
	}
	return errors.Join(errs...)
}

// plainest picks, of a schema's alternatives, the one with the fewest required fields.
func plainest(schema *openapi3.Schema) *openapi3.Schema {
	if len(schema.AllOf) > 0 {
		return schema.AllOf[0].Value // the later parts only add optional fields
	}
	choices := slices.Concat(schema.OneOf, schema.AnyOf)
	if len(choices) == 0 {
		return schema
	}
	byRequired := func(a, b *openapi3.SchemaRef) int { return len(a.Value.Required) - len(b.Value.Required) }
	return slices.MinFunc(choices, byRequired).Value
}

func blank(schema *openapi3.Schema) any {
	if schema.Nullable {
		return nil
	}
	switch schema = plainest(schema); {
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Type.Is("array"):
		return []any{}
	case schema.Type.Is("boolean"):
		return false
	case schema.Type.Is("integer"), schema.Type.Is("number"):
		return 0.0
	case schema.Format == "date-time":
		return "2027-01-15T08:00:00Z"
	case schema.Format == "uri":
		return WebURL
	case schema.Type.Is("string"):
		return strings.Repeat("0", int(schema.MinLength))
	default:
		return JSON{}
	}
}
