//! Function URLs, at which nothing answers.

use mocklord_core::prelude::*;
use mocklord_wire::model::reshape;

use super::api::GetFunctionUrlConfigOutput as Url;
use super::function::Function;
use super::name::Name;
use super::rules::FUNCTION_SETTINGS;
use super::{alias, api, code, stamp};

/// Only an alias can have a URL of its own.
fn name<'a>(cx: &Snapshot, reference: &'a str, qualifier: &'a Option<String>) -> Result<Name<'a>> {
    let name = Name::qualified(cx, reference, qualifier)?;
    name.qualifier.map_or(Ok(()), |qualifier| alias::admit_name(cx, qualifier))?;
    Ok(name)
}

/// The function without its URL, and that.
fn take(cx: &Snapshot, name: Name) -> Result<(Function, Url)> {
    let mut function = Function::named(cx, name)?;
    let Some(url) = function.urls.remove(name.key()) else {
        refuse!(
            code::RESOURCE_NOT_FOUND_EXCEPTION,
            [FunctionName, Qualifier],
            "The resource you requested does not exist."
        )
    };
    Ok((function, url))
}

fn check_cors(cors: &api::Cors) -> Result<()> {
    for method in &cors.allow_methods {
        ensure!(
            method.len() <= 6,
            code::VALIDATION_EXCEPTION,
            [AllowMethods, About::value(method)],
            "Value '{method}' at 'cors.allowMethods' failed to satisfy constraint: Member must have length less than or equal to 6"
        );
    }
    for origin in &cors.allow_origins {
        ensure!(
            origin == "*" || origin.contains("://"),
            code::INVALID,
            [AllowOrigins, About::value(origin)],
            "{origin} isn't a valid origin. An origin must be in a valid URL format, such as https://www.example.com, or the wildcard character (*)."
        );
    }
    Ok(())
}

fn is_empty(cors: &api::Cors) -> bool {
    let lists = [&cors.allow_headers, &cors.allow_methods, &cors.allow_origins, &cors.expose_headers];
    lists.iter().all(|list| list.is_empty()) && cors.allow_credentials.is_none() && cors.max_age.is_none()
}

fn save(tx: &mut Tx, mut function: Function, name: Name, mut url: Url) -> Result<Url> {
    url.cors.take_if(|cors| is_empty(cors));
    tx.admit(FUNCTION_SETTINGS, url.cors.as_ref().map_or(Ok(()), check_cors))?;
    url.last_modified_time = stamp(tx);
    function.urls.insert(name.key().into(), url.clone());
    tx.put(function);
    Ok(url)
}

pub fn create_function_url_config(
    tx: &mut Tx,
    input: api::CreateFunctionUrlConfigInput,
) -> Result<api::CreateFunctionUrlConfigOutput> {
    let name = name(tx, &input.function_name, &input.qualifier)?;
    let (function, arn) = (Function::named(tx, name)?, name.arn(tx));
    ensure!(
        !function.urls.contains_key(name.key()),
        code::RESOURCE_CONFLICT_EXCEPTION,
        [FunctionName, Qualifier, function.name.conflict()],
        "Failed to create function url config for [functionArn = {arn}]. Error message:  FunctionUrlConfig exists for this Lambda function"
    );
    let id = tx.generate("url-id", |entropy| entropy.text("abcdefghijklmnopqrstuvwxyz234567", 32))?;
    let url = Url {
        function_url: Some(format!("https://{id}.lambda-url.{}.on.aws/", tx.region())),
        function_arn: Some(arn),
        auth_type: Some(input.auth_type),
        cors: input.cors,
        invoke_mode: input.invoke_mode.or(Some(api::InvokeMode::Buffered)),
        creation_time: stamp(tx),
        last_modified_time: None,
    };
    Ok(reshape(&save(tx, function, name, url)?))
}

pub fn update_function_url_config(
    tx: &mut Tx,
    input: api::UpdateFunctionUrlConfigInput,
) -> Result<api::UpdateFunctionUrlConfigOutput> {
    let name = name(tx, &input.function_name, &input.qualifier)?;
    let (function, mut url) = take(tx, name)?;
    set_given!(url, input: auth_type cors invoke_mode);
    Ok(reshape(&save(tx, function, name, url)?))
}

pub fn get_function_url_config(cx: &Snapshot, input: api::GetFunctionUrlConfigInput) -> Result<Url> {
    Ok(take(cx, name(cx, &input.function_name, &input.qualifier)?)?.1)
}

pub fn delete_function_url_config(tx: &mut Tx, input: api::DeleteFunctionUrlConfigInput) -> Result<()> {
    let (function, _) = take(tx, name(tx, &input.function_name, &input.qualifier)?)?;
    tx.put(function);
    Ok(())
}
